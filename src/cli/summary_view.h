#ifndef TETMC_CLI_SUMMARY_VIEW_H
#define TETMC_CLI_SUMMARY_VIEW_H

#include "tetmc.h"

#include <jansson.h>

/* Prints a summary to stdout, as JSON or for people. */
tetmc_status summary_view_print(const tetmc_summary *summary, bool as_json, tetmc_error *err);

/* ---- For the other commands that print JSON for people ---- */

typedef struct {
    char text[320];
} Text;

/* A member of an object; 0 or empty if there is none. */
double number_of(const json_t *object, const char *key);
const char *text_of(const json_t *object, const char *key);

/* The error gets two digits, and the value as many as that leaves meaningful. */
Text estimate_text(const json_t *estimate);

/* The same for a share, in percent. */
Text percent_text(const json_t *share);

/* A label, with its name if it has one. */
Text region_title(const json_t *regions, const char *label);

/* Of a table's first column, and of one of estimates. */
enum { NAME_WIDTH = 22, VALUE_WIDTH = 26 };

/* Pads by characters, where printf counts bytes. */
void print_padded(const char *text, int width);

#endif
