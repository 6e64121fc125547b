/* A user's own absorber: a CSV file of wavelength and either `mua` or molar extinction. */
#ifndef TETMC_CONFIG_ABSORBER_TABLE_H
#define TETMC_CONFIG_ABSORBER_TABLE_H

#include "config/settings.h"
#include "config/spectrum.h"

typedef struct {
    SpectrumRow *rows; /* At least one, by rising wavelength. Values may be negative. */
    size_t count;
    bool molar; /* The file's values are decadic extinction, here in 1/(mm mol/L); else `mua`, in 1/mm. */
} AbsorberTable;

/* A table must be freed after a failure too. */
tetmc_status absorber_table_read(const char *path, AbsorberTable *table, tetmc_error *err);
tetmc_status absorber_table_of_numbers(NumberTable numbers, Location at, AbsorberTable *table,
                                       tetmc_error *err);
void absorber_table_free(AbsorberTable *table);

#endif
