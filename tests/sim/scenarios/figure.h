/* The rows of `./run bench trouble`: a figure in trouble, its healthy twin, and its target. */
#ifndef SIM_FIGURE_H
#define SIM_FIGURE_H

typedef enum sim_bound {
    SIM_NO_TARGET,
    SIM_AT_LEAST,
    SIM_AT_MOST,
    SIM_AT_LEAST_TIMES, /* these two are of the healthy figure */
    SIM_AT_MOST_TIMES
} sim_bound;

typedef struct sim_figure {
    const char *what; /* with its unit, such as "Puts a second" */
    double healthy;
    double troubled;
    sim_bound bound;
    double target;
} sim_figure;

/* Prints the row as tests/bench/trouble.py reads it. A missed target is a violation. */
void sim_figure_report(sim_figure figure);

#endif
