/* The frameworks that have code of their own. */
#include "framework/log_format.h"

extern const struct log_format paddle_log_format, mindspore_log_format;

const struct log_format *const log_formats[] = { &paddle_log_format, &mindspore_log_format, NULL };
