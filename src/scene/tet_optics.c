/* [per_tet]: each tet's own mua and mus. */
#include "scene/parts.h"

#include "base/memory.h"
#include "config/scatterers.h"
#include "scene/resolution.h"
#include "scene/tet_values.h"

/* In 1/mm, as for a region. */
#define GREATEST_COEFFICIENT 1e6

tetmc_status scene_read_per_tet(Scene *scene, const Settings *settings, const char *key, const char *path,
                                const char *array, const tetmc_log *log, const double **kept,
                                tetmc_error *err) {
    const Mesh *mesh = scene->geometry->mesh;
    if (!path) return TETMC_OK;
    const ArrayPath own_key = array_path(settings->is_emission ? "emission_%s" : "%s", key),
                    usual = array_path(settings->is_emission ? "%s" EMISSION_SUFFIX : "%s", key);
    double *values = arrays_add(&scene->inputs, array_path("/inputs/per_tet.%s", own_key.text).text,
                                TETMC_FLOAT64, h5_table((size_t)mesh->tet_count, 1), "1");
    TRY(arrays_status(&scene->inputs, err));
    *kept = values;
    const TetValueSource source = {&settings->per_tet.section, own_key.text, path, array ? array : usual.text,
                                   per_tet_unit(&settings->per_tet)};
    return tet_values_read(mesh, source, log, values, err);
}

static tetmc_status refuse_size(const Settings *settings, const char *key, int32_t tet, double value,
                                tetmc_error *err) {
    return BAD_INPUT(
        err, section_place(&settings->per_tet.section, key), "check the values and `per_tet.unit`",
        "`%s` of tet %d, counted from 0, is %g /mm, which is over %g", key, tet, value, GREATEST_COEFFICIENT);
}

/* The regions' media get the means over their volumes, from which a run is aimed, and the shortest pause. */
static void describe_regions(Scene *scene, LightColour colour, const float *muas, const float *muses,
                             RegionOptics *regions) {
    const Mesh *mesh = scene->geometry->mesh;
    Medium *media = (Medium *)scene->view.media + media_row(&scene->view, colour);
    for (int i = 0; i < mesh->region_count; i++) {
        regions[i].mua = regions[i].mus = 0;
        media[i].absorber.pause = INFINITY;
    }
    for (int32_t tet = 0; tet < mesh->tet_count; tet++) {
        const int i = mesh->tet_region[tet];
        const double share = mesh_tet_volume(mesh, tet) / mesh->regions[i].volume;
        regions[i].mua += share * muas[tet];
        regions[i].mus += share * muses[tet];
        media[i].absorber.pause =
            fminf(media[i].absorber.pause, pause_of(muas[tet], free_path_of(muses[tet])));
        if (resolution_is_dense(mesh, (RegionOptics){muas[tet], muses[tet], regions[i].g}))
            scene->view.features |= FEATURE_FINE;
    }
    for (int i = 0; i < mesh->region_count; i++) {
        media[i].absorber.mua = (float)regions[i].mua;
        media[i].half_path = (float)(TETMC_LN2 * free_path_of(regions[i].mus));
    }
}

static tetmc_status fill(Scene *scene, LightColour colour, RegionOptics *regions, TetOptics *optics,
                         const tetmc_log *log, tetmc_error *err) {
    const Settings settings = settings_in_colour(scene->settings, colour);
    const PerTetSettings *given = &settings.per_tet;
    const Mesh *mesh = scene->geometry->mesh;
    const char *scattering = given->musp ? "musp" : "mus";
    const double *given_mua = NULL, *given_mus = NULL, unit = per_tet_unit(given);
    TRY(scene_read_per_tet(scene, &settings, "mua", given->mua, given->mua_array, log, &given_mua, err));
    TRY(scene_read_per_tet(scene, &settings, scattering, given->musp ? given->musp : given->mus,
                           given->mus_array, log, &given_mus, err));
    const H5Shape shape = h5_list((size_t)mesh->tet_count);
    float *muas = arrays_add(&scene->inputs, colour ? TET_MUA_PATH EMISSION_SUFFIX : TET_MUA_PATH,
                             TETMC_FLOAT32, shape, "1/mm"),
          *muses = arrays_add(&scene->inputs, colour ? TET_MUS_PATH EMISSION_SUFFIX : TET_MUS_PATH,
                              TETMC_FLOAT32, shape, "1/mm");
    TRY(arrays_status(&scene->inputs, err));
    for (int i = 0; i < mesh->region_count; i++) regions[i] = region_optics(&settings.regions[i]);
    for (int32_t tet = 0; tet < mesh->tet_count; tet++) {
        const RegionOptics *region = &regions[mesh->tet_region[tet]];
        const RegionSettings *section = &settings.regions[mesh->tet_region[tet]];
        const bool has_mua = given_mua && !isnan(given_mua[tet]),
                   has_mus = given_mus && !isnan(given_mus[tet]);
        const double mua = has_mua ? unit * given_mua[tet] : region->mua;
        const double mus = has_mus ? unit * given_mus[tet] / (given->musp ? 1 - region->g : 1) : region->mus;
        if (has_mua && mua > GREATEST_COEFFICIENT) return refuse_size(&settings, "mua", tet, mua, err);
        if (has_mus && !(mus <= GREATEST_COEFFICIENT))
            return refuse_size(&settings, scattering, tet, mus, err);
        if (mus > 0 && !region_has_table(section) && !section_has(&section->section, "g"))
            return BAD_INPUT(err, section->section.at, "add `g` or `phase_function`",
                             "region %s has no anisotropy, and [per_tet] makes it scatter",
                             section->section.name);
        muas[tet] = (float)fabs(mua);
        muses[tet] = (float)fabs(mus);
    }
    for (int32_t place = 0; place < mesh->tet_count; place++) {
        const int32_t tet = scene->geometry->input_tets[place];
        optics[place] = (TetOptics){muas[tet], (float)(TETMC_LN2 * free_path_of(muses[tet]))};
    }
    describe_regions(scene, colour, muas, muses, regions);
    scene_add_to_digest(scene, muas, (size_t)mesh->tet_count * sizeof *muas);
    scene_add_to_digest(scene, muses, (size_t)mesh->tet_count * sizeof *muses);
    return TETMC_OK;
}

tetmc_status scene_add_tet_optics(Scene *scene, const tetmc_log *log, tetmc_error *err) {
    if (!settings_colours_vary_by_tet(scene->settings)) return TETMC_OK;
    const int colours = settings_colour_count(scene->settings);
    const size_t tets = scene->view.mesh.tet_count;
    RegionOptics *regions = NULL;
    TetOptics *optics = NULL;
    scene->lengths.tet_optics = (size_t)colours * tets;
    TRY(ALLOCATE(optics, scene->lengths.tet_optics, err));
    scene->view.tet_optics = optics;
    scene->view.features |= FEATURE_PER_TET;
    TRY(ALLOCATE(regions, scene->settings->region_count, err));
    tetmc_status status = TETMC_OK;
    for (int colour = 0; colour < colours && status == TETMC_OK; colour++)
        status = fill(scene, colour, regions, optics + (size_t)colour * tets, log, err);
    free(regions);
    return status;
}
