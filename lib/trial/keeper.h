/* Explains a leak that a cold trial has shown. It changes no verdict. */
#pragma once

#include "trial/trial.h"

/* Run the script again with a tracer. If that finds what keeps the memory, add FACT_KEEPER. */
void keeper_find(struct trial *first, const struct trial_plan *plan);
