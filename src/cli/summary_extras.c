#include "cli/summary_extras.h"

#include "cli/summary_view.h"

#include <stdio.h>

static void print_region_title(const json_t *regions, const char *label) {
    printf("  ");
    print_padded(region_title(regions, label).text, NAME_WIDTH - 2);
}

void print_region_waves(const json_t *regions) {
    size_t index = 0;
    const char *label = NULL;
    json_t *wave = NULL, *region = NULL;
    const json_t *first = json_object_iter_value(json_object_iter((json_t *)regions));
    json_array_foreach(json_object_get(first, "frequencies"), index, wave) {
        Text title;
        snprintf(title.text, sizeof title.text, "Fluence at %.6g MHz", 1e3 * number_of(wave, "frequency"));
        printf("\n%-*s%-*s phase, degrees\n", NAME_WIDTH, title.text, VALUE_WIDTH, "amplitude, W/mm²");
        json_object_foreach((json_t *)regions, label, region) {
            const json_t *own = json_array_get(json_object_get(region, "frequencies"), index);
            print_region_title(regions, label);
            print_padded(estimate_text(json_object_get(own, "amplitude")).text, VALUE_WIDTH);
            puts(estimate_text(json_object_get(own, "phase")).text);
        }
    }
}

/* Of the reading `group`.`name`, or of its `part`. */
static void print_table(const json_t *summary, const char *group, const char *name, const char *part) {
    const json_t *derivatives = json_object_get(summary, "derivatives"),
                 *regions = json_object_get(summary, "regions");
    const char *label = NULL, *property = NULL;
    json_t *region = NULL, *by_region = NULL;
    printf("\nDerivatives of %s.%s%s%s\n%*s", group, name, part ? "." : "", part ? part : "", NAME_WIDTH, "");
    size_t left = json_object_size(derivatives);
    json_object_foreach((json_t *)derivatives, property, by_region)
        printf("by %-*s", --left ? VALUE_WIDTH - 3 : 0, property);
    putchar('\n');
    json_object_foreach((json_t *)regions, label, region) {
        print_region_title(regions, label);
        left = json_object_size(derivatives);
        json_object_foreach((json_t *)derivatives, property, by_region) {
            const json_t *reading =
                json_object_get(json_object_get(json_object_get(by_region, label), group), name);
            const Text text = estimate_text(part ? json_object_get(reading, part) : reading);
            if (--left)
                print_padded(text.text, VALUE_WIDTH);
            else
                puts(text.text);
        }
    }
}

void print_derivatives(const json_t *summary) {
    if (!json_object_get(summary, "derivatives")) return;
    const char *name = NULL;
    json_t *detector = NULL;
    print_table(summary, "fractions", "absorbed", NULL);
    json_object_foreach(json_object_get(summary, "detectors"), name, detector)
        print_table(summary, "detectors", name, "power");
    puts("--json gives those of every reading.");
}
