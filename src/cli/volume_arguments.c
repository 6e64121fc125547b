#include "cli/volume_arguments.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool volume_arguments_read(VolumeArguments *arguments, int argc, char **argv, const struct option *options,
                           bool (*take)(const VolumeArguments *arguments, int code, void *user), void *user) {
    const Command *command = arguments->command;
    for (int code, index = 0; (code = getopt_long(argc, argv, ":o:", options, &index)) != -1;) {
        arguments->option = options[index].name;
        if (code == '?' || code == ':') return cli_bad_option(command, code, argv), false;
        if (code == 'o')
            arguments->output = optarg;
        else if (code == 'a')
            arguments->array = optarg;
        else if (!take(arguments, code, user))
            return false;
    }
    arguments->input = argv[optind];
    if (optind == argc)
        cli_bad_usage(command, "name the file to read");
    else if (optind + 1 < argc)
        cli_bad_usage(command, "one file is read, so '%s' is not expected", argv[optind + 1]);
    else if (!arguments->output)
        cli_bad_usage(command, "name the output with -o");
    return optind + 1 == argc && arguments->output;
}

const char *volume_arguments_array(const VolumeArguments *arguments, const char *camera, ArrayName *room) {
    if (!camera) return arguments->array;
    snprintf(room->text, sizeof room->text, "detectors/%s/%s", camera,
             arguments->array ? arguments->array : "");
    return room->text;
}

bool volume_arguments_refuse(const VolumeArguments *arguments, const char *expected) {
    cli_bad_usage(arguments->command, "--%s takes %s, not '%s'", arguments->option, expected, optarg);
    return false;
}

int volume_arguments_list(const char *text, double *values, int most) {
    for (int count = 1; count <= most; count++) {
        char *end = NULL;
        values[count - 1] = strtod(text, &end);
        if (end == text || !isfinite(values[count - 1])) break;
        text = end + strspn(end, " ");
        if (!*text) return count;
        if (*text == ',' || *text == ':') text++;
        if (text == end) break;
    }
    return 0;
}

bool volume_arguments_numbers(const VolumeArguments *arguments, double *values, int count, const char *form) {
    return volume_arguments_list(optarg, values, count) == count || volume_arguments_refuse(arguments, form);
}

bool volume_arguments_positive(const VolumeArguments *arguments, double *value) {
    return (volume_arguments_list(optarg, value, 1) && *value > 0.0) ||
           volume_arguments_refuse(arguments, "a positive number");
}

bool volume_arguments_is_count(double value) {
    return value >= 1 && value <= INT_MAX && value == floor(value);
}

bool volume_arguments_count(const VolumeArguments *arguments, int *count) {
    double value = 0.0;
    if (!volume_arguments_list(optarg, &value, 1) || !volume_arguments_is_count(value))
        return volume_arguments_refuse(arguments, "a whole number from 1");
    *count = (int)value;
    return true;
}
