/* The faults that are not the mock's own: kills, pauses, outages and domains that fill. */
#ifndef SIM_NEMESIS_H
#define SIM_NEMESIS_H

/* Starts a thread that strikes at random until the world is calm. */
void sim_nemesis_start(void);

/* Nothing restarts them, so writers and the last `maintain` must cope with the split they leave. */
void sim_kill_operators(void);

#endif
