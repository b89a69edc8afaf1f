#include "kernel/fiber.h"

#include <stdbool.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "kernel/memory.h"

#if defined(__SANITIZE_ADDRESS__)
#define HAS_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_ASAN
#endif
#endif

enum {
    STACK_BYTES = 1024 * 1024,
    GUARD_BYTES = 64 * 1024
};

struct sim_fiber {
    ucontext_t context;
    void (*entry)(void);
    const void *stack;
    size_t stack_size;
    void *fake_stack; /* AddressSanitizer's */
};

static sim_fiber main_fiber;
static sim_fiber *leaving;
static sim_fiber *entering;

#ifdef HAS_ASAN
#include <sanitizer/common_interface_defs.h>
#include <sanitizer/lsan_interface.h>

/* What a killed thread still points to is no leak. */
static void announce_stack(const sim_fiber *fiber)
{
    __lsan_register_root_region(fiber->stack, fiber->stack_size);
}

static void arrive(void)
{
    __sanitizer_finish_switch_fiber(entering->fake_stack, &leaving->stack, &leaving->stack_size);
}

/* AddressSanitizer warns of swapcontext(), and forgets what it knew of the stack. */
static void jump(void)
{
    volatile bool has_left = false;

    getcontext(&leaving->context);
    if (has_left)
        return;
    has_left = true;
    __sanitizer_start_switch_fiber(&leaving->fake_stack, entering->stack, entering->stack_size);
    setcontext(&entering->context);
}
#else
static void announce_stack(const sim_fiber *fiber)
{
    (void)fiber;
}

static void arrive(void)
{
}

static void jump(void)
{
    swapcontext(&leaving->context, &entering->context);
}
#endif

static void start(void)
{
    arrive();
    entering->entry();
}

sim_fiber *sim_fiber_main(void)
{
    return &main_fiber;
}

static void *map_stack(void)
{
    char *memory = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (memory == MAP_FAILED || mprotect(memory, GUARD_BYTES, PROT_NONE) != 0)
        sim_panic("there is no room for another stack");
    return memory + GUARD_BYTES;
}

static void init_context(ucontext_t *context, void *stack)
{
    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    makecontext(context, start, 0);
}

sim_fiber *sim_fiber_new(void (*entry)(void))
{
    sim_fiber *fiber = SIM_NEW(sim_fiber);
    void *stack = map_stack();

    *fiber = (sim_fiber){.entry = entry, .stack = stack, .stack_size = STACK_BYTES};
    init_context(&fiber->context, stack);
    announce_stack(fiber);
    return fiber;
}

void sim_fiber_switch(sim_fiber *from, sim_fiber *to)
{
    leaving = from;
    entering = to;
    jump();
    arrive();
}
