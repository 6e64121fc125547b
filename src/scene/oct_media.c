/* How each OCT probe samples each region. None of these choices changes a mean. */
#include "scene/oct_parts.h"

#include "base/memory.h"
#include "scene/phase_scatterers.h"

/* Beyond this, floats do not resolve the peak of a Henyey-Greenstein term. */
#define MOST_ANISOTROPY 0.999

/* In one path. A longer one would hold up a GPU's launch, and Ctrl-C. */
#define MOST_SCATTERS 1e5

/* Branches that a trunk sends back on its way to the last bin's depth, at most. */
#define BRANCHES 1.0
#define MOST_TURN_CHANCE 0.5

/* Of what a joint of one free path gives between two scatters of unit density. */
#define FAINT_SHARE 3e-3
#define MOST_FAINT 1e-3

static tetmc_status append_knots(OctView *oct, const PhaseTable *table, OctMedium *medium, tetmc_error *err) {
    OctKnot *knots = (OctKnot *)oct->knots;
    TRY(RESIZE(knots, (size_t)oct->knot_count + table->count, err));
    oct->knots = knots;
    medium->first_knot = oct->knot_count;
    medium->knot_count = table->count;
    oct->knot_count += table->count;
    double total = 0;
    for (const PhaseRow *row = table->rows + 1; row < table->rows + table->count; row++)
        total += TETMC_PI * (phase_row_cosine(row - 1) - phase_row_cosine(row)) *
                 (row[-1].intensity + row->intensity);
    for (uint32_t i = 0; i < table->count; i++)
        knots[medium->first_knot + i] =
            (OctKnot){(float)pow(2 * sin(table->rows[i].degrees * TETMC_PI / 360), 2),
                      (float)(table->rows[i].intensity / total)};
    return TETMC_OK;
}

static tetmc_status describe_region(Scene *scene, uint32_t region, OctMedium *medium, tetmc_error *err) {
    const Medium *own = &scene->view.media[region];
    *medium = (OctMedium){.mua = own->absorber.mua,
                          .mus = (float)TETMC_LN2 / own->half_path,
                          .n = own->absorber.n,
                          .g = own->g,
                          .g2 = own->g2,
                          .g2_share = own->g2_share,
                          .table = own->table};
    if (!own->table) return TETMC_OK;
    PhaseTable table;
    const RegionSettings *given = &scene->settings->regions[region];
    tetmc_status status =
        section_has(&given->section, "phase_function")
            ? phase_table_of_region(given, &table, err)
            : phase_table_of_scatterers(given, scene->settings->run.wavelength, &table, NULL, err);
    if (status == TETMC_OK) status = append_knots(&scene->oct, &table, medium, err);
    phase_table_free(&table);
    return status;
}

static tetmc_status check_region(const Scene *scene, const OctProbe *probe, uint32_t region,
                                 const OctMedium *medium, tetmc_error *err) {
    const Section *detector = &scene->settings->detectors[probe->detector].section,
                  *section = &scene->settings->regions[region].section;
    const double scatters = medium->mus * probe->path_stop / medium->n;
    if (scatters > MOST_SCATTERS)
        return BAD_INPUT(err, section_place(detector, "path_stop"),
                         "shorten it, or read the light with a `disk`",
                         "`path_stop` of `%s` is %.3g free paths in region %s, and an `oct` follows up to %g",
                         detector->name, scatters, section->name, MOST_SCATTERS);
    const bool may_scatter = scatters > 1e-9 || scene->view.features & FEATURE_PER_TET;
    if (probe->is_aimed && !medium->table && may_scatter &&
        fmaxf(fabsf(medium->g), fabsf(medium->g2)) > (float)MOST_ANISOTROPY)
        return BAD_INPUT(
            err, section_place(section, "g"), "lower it, or give that detector `sampling = plain`",
            "the anisotropy of region %s is over %g, which the `oct` detector `%s` cannot aim through",
            section->name, MOST_ANISOTROPY, detector->name);
    return TETMC_OK;
}

static void choose_sampling(const OctProbe *probe, double na, double span, OctMedium *medium) {
    const double depth = span / (2 * medium->n), flight = fmin(1 / medium->mus, depth / 2);
    /* Light that is turned back finds the probe within its cone, or after a small scatter. */
    const double width = hypot(na / medium->n, 1 - fabsf(medium->g));
    medium->turn_square = (float)fmin(4, fmax(4e-4, width * width));
    medium->turn_chance = (float)fmin(MOST_TURN_CHANCE, BRANCHES / (medium->mus * depth));
    medium->faint =
        (float)fmin(MOST_FAINT, FAINT_SHARE * pow(TETMC_PI * probe->radius * na / (medium->n * flight), 2));
}

void oct_choose_sampling(Scene *scene, const OctProbe *probe, double span) {
    const double na = fminf(scene->view.detectors[probe->detector].na, 1);
    for (uint32_t region = 0; region < scene->view.region_count; region++) {
        OctMedium *medium = (OctMedium *)&scene->oct.media[probe->first_medium + region];
        if (probe->is_aimed) choose_sampling(probe, na, span, medium);
        scene->oct_load = fmax(scene->oct_load, medium->mus * span / medium->n);
    }
}

tetmc_status oct_add_media(Scene *scene, tetmc_error *err) {
    OctView *oct = &scene->oct;
    const uint32_t regions = scene->view.region_count;
    OctMedium *media = NULL;
    TRY(ALLOCATE(media, (size_t)oct->probe_count * regions, err));
    oct->media = media;
    for (uint32_t region = 0; region < regions; region++) {
        OctMedium plain;
        TRY(describe_region(scene, region, &plain, err));
        for (const OctProbe *probe = oct->probes; probe < oct->probes + oct->probe_count; probe++) {
            OctMedium *medium = &media[probe->first_medium + region];
            *medium = plain;
            TRY(check_region(scene, probe, region, medium, err));
        }
    }
    return TETMC_OK;
}
