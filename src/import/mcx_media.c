/* An MCX job's regions, and what its surface does. */
#include "import/mcx.h"

#include "base/memory.h"

#include <string.h>

enum { SIDES = 6 };

/* In the order of Session.BCFlags. */
static const char *const side_names[SIDES] = {"xmin", "ymin", "zmin", "xmax", "ymax", "zmax"};

typedef struct {
    const McxVolume *volume;
    const Mesh *mesh;
    double voxel_mm;
} MeshedVolume;

static ImportedMedium medium_of_tet(const void *user, int32_t tet) {
    const MeshedVolume *meshed = user;
    const Vector centre = mesh_tet_centre(meshed->mesh, tet);
    size_t voxel = 0;
    for (int k = 2; k >= 0; k--)
        voxel = voxel * (size_t)meshed->volume->voxels.lattice.size[k] +
                (size_t)(centre.axis[k] / meshed->voxel_mm);
    return mcx_voxel_medium(meshed->volume, voxel);
}

static bool has_air(const Volume *voxels) {
    for (size_t i = 0; i < lattice_voxel_count(&voxels->lattice); i++)
        if (!voxels->labels[i]) return true;
    return false;
}

/* A side that detects is seen by a camera, with a pixel for each voxel. */
static void put_camera(int side, const MmcSettings *settings, ImportedJob *job) {
    const int32_t *size = settings->voxels->lattice.size;
    const int axis = side % 3, up = axis == 2 ? 1 : 2, across = 3 - axis - up;
    const double edge = settings->mm_per_unit;
    Vector centre = vector_scale(vector(size[0], size[1], size[2]), edge / 2), inward = vector(0, 0, 0),
           upward = inward;
    centre.axis[axis] = (side < 3 ? -1 : size[axis] + 1) * edge;
    inward.axis[axis] = side < 3 ? 1 : -1;
    upward.axis[up] = 1;
    fprintf(job->config, "\n[detector.%s]\ntype = camera\nsize = %.12g %.12g\npixels = %d %d\n",
            side_names[side], size[across] * edge, size[up] * edge, size[across], size[up]);
    job_put_vector(job, "position", centre);
    job_put_vector(job, "direction", inward);
    job_put_vector(job, "up", upward);
    if (settings->save_photons != 0) fputs("save_photons = true\n", job->config);
}

/* Six letters say what each side of the volume does, and six digits whether it detects. */
static tetmc_status put_sides(const Fields *session, const char *flags, MmcSettings *settings,
                              ImportedJob *job, tetmc_error *err) {
    static const char letters[] = "_ramc";
    static const char *const boundaries[] = {NULL, "fresnel", "absorbing", "mirror", "periodic"};
    const size_t length = strlen(flags);
    if (strspn(flags, letters) < (length < SIDES ? length : SIDES) || length > 2 * SIDES ||
        (length > SIDES && strspn(flags + SIDES, "01") < length - SIDES))
        return BAD_FIELD(session, "BCFlags", "must be six of _, r, a, m and c, and then six of 0 and 1", err);
    for (size_t side = 0; side < SIDES && side < length; side++)
        if (flags[side] != '_')
            fprintf(job->config, "boundary_%s = %s\n", side_names[side],
                    boundaries[strchr(letters, flags[side]) - letters]);
    for (size_t side = 0; SIDES + side < length; side++)
        if (flags[SIDES + side] == '1') put_camera((int)side, settings, job), settings->detector_room--;
    if (strpbrk(flags, "ramc1") && has_air(settings->voxels))
        job_note(
            job,
            "Session.BCFlags applies to every face of the tissue that looks that way, but in MCX only to "
            "the sides of the volume");
    return TETMC_OK;
}

static tetmc_status put_ambient(const Fields *session, const ImportedMedium *by_label, MmcSettings *settings,
                                ImportedJob *job, tetmc_error *err) {
    const Mesh *mesh = job->mesh;
    const double first_n = by_label[mesh->regions[0].label - 1].n;
    bool uniform = true;
    for (int32_t i = 1; i < mesh->region_count; i++)
        uniform = uniform && by_label[mesh->regions[i].label - 1].n == first_n;
    const char *flags = "";
    TRY(fields_text(session, "BCFlags", &flags, err));

    fputs("\n[ambient]\n", job->config);
    if (settings->mismatch == 0) fputs("boundary = absorbing\n", job->config);
    if (settings->mismatch == 0 && !uniform)
        job_note(job, "despite DoMismatch = 0, light reflects and refracts between regions of different n");
    settings->is_matched = uniform && settings->n_outside == first_n;
    settings->reflects_entry = settings->mismatch != 0 || strchr(flags, 'r');
    job_put_number(job, "n", settings->n_outside);
    return put_sides(session, flags, settings, job, err);
}

tetmc_status mcx_put_media(const MmcParts *parts, Media *media, const McxVolume *volume,
                           MmcSettings *settings, ImportedJob *job, tetmc_error *err) {
    const Mesh *mesh = job->mesh;
    settings->n_outside = media->items[0].n;
    if (!(settings->n_outside >= 1 && settings->n_outside <= 10))
        return BAD_FIELD(&parts->domain, "Media[0]", "has an n outside 1 to 10", err);
    if (volume->channels) {
        const MeshedVolume meshed = {volume, mesh, settings->mm_per_unit};
        TRY(cell_regions_put(&volume->regions, medium_of_tet, &meshed, job, err));
        return put_ambient(&parts->session, volume->regions.firsts, settings, job, err);
    }
    TRY(mcx_put_regions(&parts->domain, media, job, err));
    return put_ambient(&parts->session, media->items + 1, settings, job, err);
}
