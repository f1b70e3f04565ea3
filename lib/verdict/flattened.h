/* Logs that were copied in a form that hides their lines. */
#pragma once

/* A copy of a text in which each notebook error in JSON is replaced by its traceback. */
char *unwrap_notebook_errors(const char *text);
/* A copy of a log in which each failure that was joined into one line has its lines again. */
char *restore_line_breaks(const char *log);
