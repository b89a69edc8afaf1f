/* Stacks, and switching between them. */
#ifndef SIM_FIBER_H
#define SIM_FIBER_H

typedef struct sim_fiber sim_fiber;

/* The one that the program started on. */
sim_fiber *sim_fiber_main(void);

/* It runs `entry`, which must not return, once it is switched to. */
sim_fiber *sim_fiber_new(void (*entry)(void));

/* Returns when another fiber switches back to `from`. */
void sim_fiber_switch(sim_fiber *from, sim_fiber *to);

#endif
