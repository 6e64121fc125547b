/* The names of sections and keys. */
#ifndef TETMC_CONFIG_CONFIG_KEY_H
#define TETMC_CONFIG_CONFIG_KEY_H

#include "config/options.h"

enum { SECTION_HEADER = -1 };

/* The name that stands for every region, source or detector. */
#define EVERY_SECTION "*"

/* A dotted key taken apart. */
typedef struct {
    SectionKind kind;
    char name[256]; /* Empty if the key names no region, source or detector. */
    int option;
} KeyPath;

tetmc_status config_parse_key(const char *key, Location at, KeyPath *path, tetmc_error *err);

/* The two halves of that: "region.2", which starts `path`, and "mua", which completes it. */
tetmc_status config_parse_section(const char *text, size_t length, Location at, KeyPath *path,
                                  tetmc_error *err);
tetmc_status config_parse_option(const char *key, Location at, KeyPath *path, tetmc_error *err);

/* Whether the text is a region's label rather than its name. */
bool config_parse_label(const char *text, long long *label);

#endif
