/* A source's emission as a table: lines of an angle or a distance, and the intensity there. */
#ifndef TETMC_SCENE_PROFILE_TABLE_H
#define TETMC_SCENE_PROFILE_TABLE_H

#include "config/settings.h"

typedef struct {
    double place, intensity;
} ProfileRow;

/* At least two rows, whose places rise. */
typedef struct {
    ProfileRow *rows;
    size_t count;
} ProfileTable;

/* The places may rise or fall. The rows must be freed after a failure too. */
tetmc_status profile_table_read(const char *path, ProfileTable *table, tetmc_error *err);
tetmc_status profile_table_of_numbers(NumberTable given, Location at, ProfileTable *table, tetmc_error *err);

/* Turns angles in degrees into 1 - cos. Negative angles are the other side of the axis, and where the table
 * has both sides, their mean is taken. */
tetmc_status profile_table_fold_angles(ProfileTable *table, Location at, tetmc_error *err);

#endif
