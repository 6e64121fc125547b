/* The arguments that export, smooth, crop and slice share. The readers print their own complaints. */
#ifndef TETMC_CLI_VOLUME_ARGUMENTS_H
#define TETMC_CLI_VOLUME_ARGUMENTS_H

#include "cli/cli.h"

#include <getopt.h>

/* The first entries of each command's table for getopt_long. */
#define VOLUME_OPTIONS                                                                                       \
    {"output", required_argument, NULL, 'o'}, { "array", required_argument, NULL, 'a' }

typedef struct {
    const Command *command;
    const char *input, *output, *array;
    const char *option; /* The long name of the one being read. */
} VolumeArguments;

/* Reads the input's name and the shared options, and passes each other option to `take`, with its value in
 * `optarg`. */
bool volume_arguments_read(VolumeArguments *arguments, int argc, char **argv, const struct option *options,
                           bool (*take)(const VolumeArguments *arguments, int code, void *user), void *user);

typedef struct {
    char text[1024];
} ArrayName;

/* The library's name for --array; of a `camera`, unless that is null. It may be kept in `room`. */
const char *volume_arguments_array(const VolumeArguments *arguments, const char *camera, ArrayName *room);

/* Complains that the option's value is not `expected`, and returns false. */
bool volume_arguments_refuse(const VolumeArguments *arguments, const char *expected);

/* Reads up to `most` finite numbers, parted by commas, colons or blanks. Returns how many, or 0 on a fault.
 */
int volume_arguments_list(const char *text, double *values, int most);

/* These read `optarg`. */
bool volume_arguments_numbers(const VolumeArguments *arguments, double *values, int count, const char *form);
bool volume_arguments_positive(const VolumeArguments *arguments, double *value);
bool volume_arguments_count(const VolumeArguments *arguments, int *count);

bool volume_arguments_is_count(double value);

#endif
