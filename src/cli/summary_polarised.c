#include "cli/summary_polarised.h"

#include "cli/summary_view.h"

#include <stdio.h>

enum { PART_WIDTH = 24 };

static void print_part(const json_t *group, const char *name, bool is_last) {
    const Text text = estimate_text(json_object_get(group, name));
    if (is_last)
        puts(text.text);
    else
        print_padded(text.text, PART_WIDTH);
}

static void print_stokes(const json_t *detectors) {
    const char *name = NULL;
    json_t *detector = NULL;
    bool has_title = false;
    json_object_foreach((json_t *)detectors, name, detector) {
        const json_t *stokes = json_object_get(detector, "stokes");
        if (!stokes) continue;
        if (!has_title)
            printf("\n%-*s%-*s%-*sV\n", NAME_WIDTH, "Stokes vectors, W", PART_WIDTH, "Q", PART_WIDTH, "U");
        has_title = true;
        printf("  ");
        print_padded(name, NAME_WIDTH - 2);
        print_part(stokes, "q", false);
        print_part(stokes, "u", false);
        print_part(stokes, "v", true);
    }
}

static void print_mueller(const char *name, const json_t *matrix) {
    printf("\nMueller matrix of %s, W\n", name);
    for (int i = 0; i < 16; i++) {
        if (i % 4 == 0) printf("  ");
        print_part(matrix, (char[]){'m', "1234"[i / 4], "1234"[i % 4], '\0'}, i % 4 == 3);
    }
}

void print_polarisation(const json_t *summary) {
    json_t *detectors = json_object_get(summary, "detectors"), *regions = json_object_get(summary, "regions");
    const char *name = NULL, *gap = "\n";
    json_t *member = NULL;
    print_stokes(detectors);
    json_object_foreach(detectors, name, member) {
        if (json_object_get(member, "mueller")) print_mueller(name, json_object_get(member, "mueller"));
    }
    json_object_foreach(regions, name, member) {
        const char *rule = json_string_value(json_object_get(member, "polarisation_rule"));
        if (!rule) continue;
        printf("%sRegion %s scatters polarised light by the approximation `%s`.\n", gap, name, rule);
        gap = "";
    }
    if (json_object_get(summary, "polarisation_rule"))
        printf("%sThe dyes emit by the approximation `%s`.\n", gap, text_of(summary, "polarisation_rule"));
}
