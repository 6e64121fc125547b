#include "result/readings.h"

#include <stdio.h>

/* ParaView takes the tets' gates as one flat list, and would not open a grid that had them among its point
 * data. */
static void part_gates(Reading *reading) {
    const Tally *tally = reading->tally;
    reading->gates_apart = true;
    if (tally->places != PLACES_VOXELS) {
        reading->path = array_path("%s_gated", reading->path.text);
        reading->shape.size[0] *= tally->gates;
        return;
    }
    reading->path = array_path("/grid%s_gated", strrchr(reading->path.text, '/'));
    memmove(reading->shape.size + 1, reading->shape.size, (size_t)reading->shape.rank++ * sizeof(hsize_t));
    reading->shape.size[0] = tally->gates;
}

bool reading_at(const Outcome *outcome, const Tally *tally, uint32_t index, Reading *reading) {
    const Settings *settings = outcome->harvest->settings;
    const LightColour colour = index % (uint32_t)settings_colour_count(settings);
    index /= (uint32_t)settings_colour_count(settings);
    const uint32_t lights = 1 + (settings->run.separate_sources ? outcome->table->lights : 0),
                   light = index % lights;
    const bool is_waved = tally->sign == SIGN_COMPLEX;
    if (!tally->path || !tally->length ||
        index >= lights * (is_waved           ? tally->gates
                           : tally->gates > 1 ? 2
                                              : 1))
        return false;
    const ArrayPath suffix =
        array_path("%s%s%s", light ? "." : "", light ? settings->sources[light - 1].section.name : "",
                   colour ? EMISSION_SUFFIX : "");
    *reading =
        (Reading){.tally = tally,
                  .rows = light ? (Rows){light - 1, 1} : (Rows){0, outcome->table->lights},
                  .colour = colour,
                  .path = array_path(tally->path, tally->detector ? tally->detector->section.name : ""),
                  .shape = tally->shape};
    if (colour) reading->rows = rows_of_emission(outcome, reading->rows);
    if (is_waved) {
        reading->wave = index / lights;
        reading->phase_path = array_path("%s_phase.%u%s", reading->path.text, reading->wave, suffix.text);
        reading->path = array_path("%s_amplitude.%u", reading->path.text, reading->wave);
    } else if (index >= lights) {
        part_gates(reading);
    }
    reading->path = array_path("%s%s", reading->path.text, suffix.text);
    return true;
}
