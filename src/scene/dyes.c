/* Each tet's glow, and how finely each region's is combed; see transport/dye.h. */
#include "scene/parts.h"

#include "base/memory.h"
#include "scene/tet_values.h"
#include "transport/dye.h"

/* The sites that a photon is meant to leave on its way through a dye. More cost time, and fewer make the
 * emitted readings noisier than the excitation's. */
#define SITES_PER_PASSAGE 2.0

/* Sums over the tets of a region that glow. */
typedef struct {
    double volume, area, glow, mua;
} DyedPart;

/* In 1/mm and the mesh's order. */
static tetmc_status find_dye(Scene *scene, const tetmc_log *log, float *dyes, tetmc_error *err) {
    const Settings *settings = scene->settings;
    const PerTetSettings *per_tet = &settings->per_tet;
    const Mesh *mesh = scene->geometry->mesh;
    const Array *muas = arrays_find(&scene->inputs, TET_MUA_PATH);
    const double *given = NULL;
    TRY(scene_read_per_tet(scene, settings, "dye_mua", per_tet->dye_mua, per_tet->dye_array, log, &given,
                           err));
    for (int32_t tet = 0; tet < mesh->tet_count; tet++) {
        const RegionSettings *region = &settings->regions[mesh->tet_region[tet]];
        const bool is_given = given && !isnan(given[tet]);
        const double dye = is_given ? per_tet_unit(per_tet) * given[tet] : region->dye_mua;
        const double mua = muas ? ((const float *)muas->data)[tet] : region->mua;
        if (dye > mua * (1 + 1e-6))
            return BAD_INPUT(err, section_place(is_given ? &per_tet->section : &region->section, "dye_mua"),
                             "add it to `mua`, of which it is a part; `per_tet.mua` gives that for each tet",
                             "`dye_mua` of tet %d, counted from 0, in region %s is %.6g /mm, which is more "
                             "than its whole `mua` of %.6g",
                             tet, region->section.name, dye, mua);
        if (dye > 0 && !section_has(&region->section, "quantum_yield"))
            return BAD_INPUT(err, region->section.at, "add it, and its `lifetime`",
                             "region %s has no `quantum_yield`, and [per_tet] gives it dye",
                             region->section.name);
        dyes[tet] = (float)fabs(dye);
    }
    return TETMC_OK;
}

static void measure_parts(const Scene *scene, const float *dyes, DyedPart *parts) {
    const Mesh *mesh = scene->geometry->mesh;
    const Array *muas = arrays_find(&scene->inputs, TET_MUA_PATH);
    for (int32_t tet = 0; tet < mesh->tet_count; tet++) {
        const int region = mesh->tet_region[tet];
        if (dyes[tet] == 0) continue;
        const double volume = mesh_tet_volume(mesh, tet);
        DyedPart *part = &parts[region];
        part->volume += volume;
        part->glow += volume * dyes[tet] * dye_efficiency(scene->settings, region);
        part->mua +=
            volume * (muas ? ((const float *)muas->data)[tet] : scene->settings->regions[region].mua);
        for (int face = 0; face < 4; face++) {
            const int32_t beyond = mesh->neighbours[tet][face];
            if (beyond < 0 || dyes[beyond] == 0) part->area += vector_length(mesh_face_area(mesh, tet, face));
        }
    }
}

/* Diffuse light that enters a body leaves a mean track of 4 volume / area there, however it scatters (Blanco
 * and Fournier 2003), unless it is absorbed sooner. */
static DyeRegion region_of(DyedPart part, double lifetime) {
    const double passage_glow = part.glow > 0 ? part.glow / (part.mua + part.area / 4) : 0;
    return (DyeRegion){(float)(passage_glow / SITES_PER_PASSAGE),
                       (float)(TETMC_LN2 * lifetime * LIGHT_MM_PER_NS)};
}

static tetmc_status check_brightness(const Settings *settings, const DyedPart *parts,
                                     const DyeRegion *regions, const tetmc_log *log, tetmc_error *err) {
    bool glows = false, is_traceable = false;
    for (int i = 0; i < settings->region_count; i++) {
        glows |= parts[i].glow > 0;
        is_traceable |= regions[i].quantum >= FAINTEST_WEIGHT;
    }
    if (!glows && settings->per_tet.dye_mua && !settings->probe.jacobian)
        log_warn(log, "no tet has both `dye_mua` and `quantum_yield` above 0, so nothing is emitted");
    if (!glows || is_traceable) return TETMC_OK;
    return BAD_INPUT(
        err, settings->fluorescence.section.at,
        "check `dye_mua` and `quantum_yield`; the emission is in proportion to both",
        "the dyes emit less than about %g of the light that meets them, which is too little to trace",
        FAINTEST_WEIGHT);
}

static tetmc_status fill(Scene *scene, float *glows, DyeRegion *regions, DyedPart *parts,
                         const tetmc_log *log, tetmc_error *err) {
    const Settings *settings = scene->settings;
    const Mesh *mesh = scene->geometry->mesh;
    float *dyes =
        arrays_add(&scene->inputs, TET_DYE_PATH, TETMC_FLOAT32, h5_list((size_t)mesh->tet_count), "1/mm");
    TRY(arrays_status(&scene->inputs, err));
    TRY(find_dye(scene, log, dyes, err));
    measure_parts(scene, dyes, parts);
    for (int i = 0; i < mesh->region_count; i++)
        regions[i] = region_of(parts[i], settings->regions[i].lifetime);
    for (int32_t place = 0; place < mesh->tet_count; place++) {
        const int32_t tet = scene->geometry->input_tets[place];
        glows[place] = (float)(dyes[tet] * dye_efficiency(settings, mesh->tet_region[tet]));
    }
    scene_add_to_digest(scene, dyes, (size_t)mesh->tet_count * sizeof *dyes);
    return check_brightness(settings, parts, regions, log, err);
}

tetmc_status scene_add_dyes(Scene *scene, const tetmc_log *log, tetmc_error *err) {
    SceneView *view = &scene->view;
    float *glows = NULL;
    DyeRegion *regions = NULL;
    DyedPart *parts = NULL;
    if (!settings_have_fluorescence(scene->settings)) return TETMC_OK;
    view->features |= FEATURE_DYE;
    view->dye.emission_media = view->dye.emitted_media = media_row(view, COLOUR_EMISSION);
    view->dye.row_shift = (int32_t)scene->table.lights;
    TRY(ALLOCATE(glows, view->mesh.tet_count, err));
    view->dye.glows = glows;
    TRY(ALLOCATE(regions, view->region_count, err));
    view->dye.regions = regions;
    TRY(ALLOCATE(parts, view->region_count, err));
    const tetmc_status status = fill(scene, glows, regions, parts, log, err);
    free(parts);
    return status;
}
