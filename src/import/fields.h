/* Reads a JSON object's fields and remembers which were read, so that the rest can be named to the user.
 * As in MMC, the letter case of a key makes no difference. */
#ifndef TETMC_IMPORT_FIELDS_H
#define TETMC_IMPORT_FIELDS_H

#include "formats/jdata.h"
#include "import/imported_job.h"

typedef struct {
    json_t *unread; /* Borrowed; null for an absent object, which has no fields. */
    json_t *root;   /* Borrowed: the whole job, where a field may also stand under its dotted name. */
    json_t *read;   /* Borrowed: an array that keeps alive the values taken out of `unread`. */
    const char *file;
    char prefix[96]; /* Such as "Optode.Source.". */
} Fields;

/* Rows of numbers. A plain list, or a single number, is one row. */
typedef struct {
    size_t rows, columns;
    size_t last_axis; /* For an array of three axes, whose last two are joined as its columns; else 0. */
    double *values;   /* Release with free(). */
} Table;

/* The value of `key`, borrowed, or null. Each field can be taken once. */
json_t *fields_take(const Fields *fields, const char *key);

/* The fields of `value`, which messages call `name` within `parent`. */
tetmc_status fields_of(const Fields *parent, const char *name, json_t *value, Fields *child,
                       tetmc_error *err);
tetmc_status fields_object(const Fields *parent, const char *key, Fields *child, tetmc_error *err);

/* These leave the value as it is where the key is absent. True and false count as 1 and 0. */
tetmc_status fields_number(const Fields *fields, const char *key, double *value, tetmc_error *err);
tetmc_status fields_text(const Fields *fields, const char *key, const char **text, tetmc_error *err);
tetmc_status fields_numbers(const Fields *fields, const char *key, size_t count, double *values,
                            tetmc_error *err);

/* Nested lists or a JData array. An absent key gives no rows. Free the values after a failure too. */
tetmc_status fields_table(const Fields *fields, const char *key, Table *table, tetmc_error *err);

/* The same for a value that is at hand, which messages call `name`. */
tetmc_status table_read(const Fields *parent, const char *name, json_t *value, Table *table,
                        tetmc_error *err);

/* Whether it is one row that never falls, and keeps to these bounds. */
bool table_rises_within(const Table *table, double lowest, double highest);

/* Bad input that says `complaint` of the field. */
#define BAD_FIELD(fields, key, complaint, err)                                                               \
    BAD_INPUT(err, IN_FILE((fields)->file), "correct it in the job", "%s%s %s", (fields)->prefix, key,       \
              complaint)

/* Notes each field that was not read, except those in `harmless`, a list that ends in null. */
void fields_note_unread(const Fields *fields, const char *const *harmless, ImportedJob *job);

/* Parses a job as leniently as MMC does: the `given` text, or if that is null the file. Release both `unread`
 * and `read` with json_decref, after a failure too. */
tetmc_status fields_load(const char *path, const char *given, Fields *root, tetmc_error *err);

#endif
