#include "base/error.h"

#include "base/guest.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(tetmc_error *err, Location at, const char *remedy, const char *cause_format, ...) {
    /* Built apart, so that the arguments may point into the error that is being replaced. */
    tetmc_error made = {.line = at.line};
    snprintf(made.file, sizeof made.file, "%s", at.file ? at.file : "");
    snprintf(made.remedy, sizeof made.remedy, "%s", remedy ? remedy : "");
    va_list arguments;
    va_start(arguments, cause_format);
    vsnprintf(made.cause, sizeof made.cause, cause_format, arguments);
    va_end(arguments);
    if (err) *err = made;
}

void log_warn(const tetmc_log *log, const char *format, ...) {
    if (!log || !log->warn) return;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    HOST_SCOPE();
    log->warn(log->user, message);
}
