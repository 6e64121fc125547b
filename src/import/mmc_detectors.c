/* The detectors of MMC and MCX. Each is a sphere that takes light from any face within it, and a photon
 * counts only in the first sphere that holds it. */
#include "import/mmc.h"

#include "base/memory.h"
#include "import/landing.h"

typedef struct {
    Vector centre; /* mm */
    double radius;
    bool is_blind; /* MCX has it, by a negative R, hide its light from later ones. */
} Sphere;

static tetmc_status read_sphere(const Fields *optode, json_t *item, size_t index, const MmcSettings *settings,
                                Sphere *sphere, ImportedJob *job, tetmc_error *err) {
    char name[32];
    snprintf(name, sizeof name, "Detector[%zu]", index);
    Fields detector;
    TRY(fields_of(optode, name, item, &detector, err));
    double radius = 0;
    TRY(fields_number(&detector, "R", &radius, err));
    Table table;
    const tetmc_status status = fields_table(&detector, "Pos", &table, err);
    const bool is_point = status == TETMC_OK && table.rows == 1 && table.columns >= 3;
    const Vector centre =
        is_point ? vector(table.values[0], table.values[1], table.values[2]) : vector(NAN, 0, 0);
    free(table.values);
    TRY(status);
    const bool is_blind = settings->is_mcx && radius < 0;
    if (!isfinite(vector_length(centre)) || !(radius > 0 || is_blind))
        return BAD_FIELD(optode, name, "must give Pos and a positive R", err);
    *sphere = (Sphere){mmc_position(settings, centre), fabs(radius) * settings->mm_per_unit, is_blind};
    fields_note_unread(&detector, NULL, job);
    return TETMC_OK;
}

typedef enum { MISSES_BODY, TURNS_CORNER, OVERLAPS_EARLIER, DIFFERENCE_COUNT } Difference;

/* A disk here takes only the faces within 90 degrees of its nearest one. */
static void compare_faces(const Mesh *mesh, Sphere sphere, bool differs[DIFFERENCE_COUNT]) {
    int32_t nearest = -1;
    double least = sphere.radius;
    for (int32_t triangle = 0; triangle < mesh->surface_count; triangle++) {
        const double distance = surface_distance(mesh, triangle, sphere.centre);
        if (distance < least) least = distance, nearest = triangle;
    }
    differs[MISSES_BODY] = nearest < 0;
    if (nearest < 0) return;
    const Vector facing = vector_unit(surface_area(mesh, nearest));
    for (int32_t triangle = 0; triangle < mesh->surface_count; triangle++)
        if (vector_dot(vector_unit(surface_area(mesh, triangle)), facing) <= 1e-6 &&
            surface_distance(mesh, triangle, sphere.centre) < sphere.radius)
            differs[TURNS_CORNER] = true;
}

static void put_detectors(const Sphere *spheres, size_t count, const MmcSettings *settings,
                          ImportedJob *job) {
    static const char *const sentences[DIFFERENCE_COUNT] = {
        [MISSES_BODY] = "does not reach the tissue, so it reads nothing and is left out",
        [TURNS_CORNER] =
            "reaches faces at 90 degrees or more to its nearest one, which do not count here; add "
            "a detector for each",
        [OVERLAPS_EARLIER] =
            "overlaps an earlier one, and light in both counts in both here, not only in the first"};
    size_t first[DIFFERENCE_COUNT] = {0}, found[DIFFERENCE_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        if (spheres[i].is_blind) continue;
        bool differs[DIFFERENCE_COUNT] = {false};
        compare_faces(job->mesh, spheres[i], differs);
        double inner_radius = 0;
        for (size_t j = 0; j < i; j++) {
            const double apart = vector_length(vector_sub(spheres[i].centre, spheres[j].centre));
            if (apart == 0 && spheres[j].radius < spheres[i].radius)
                inner_radius = fmax(inner_radius, spheres[j].radius);
            else
                differs[OVERLAPS_EARLIER] |= apart < (1 - 1e-6) * (spheres[i].radius + spheres[j].radius);
        }
        for (int k = 0; k < DIFFERENCE_COUNT; k++)
            if (differs[k] && found[k]++ == 0) first[k] = i + 1;
        if (differs[MISSES_BODY]) continue;
        fprintf(job->config, "\n[detector.d%zu]\n", i + 1);
        job_put_vector(job, "position", spheres[i].centre);
        job_put_number(job, "radius", spheres[i].radius);
        if (inner_radius > 0) job_put_number(job, "inner_radius", inner_radius);
        if (settings->frequency > 0) fprintf(job->config, "frequencies = %.12g Hz\n", settings->frequency);
        if (settings->save_photons != 0) fputs("save_photons = true\n", job->config);
    }
    for (int k = 0; k < DIFFERENCE_COUNT; k++) {
        if (found[k] == 1) job_note(job, "detector d%zu %s", first[k], sentences[k]);
        if (found[k] > 1)
            job_note(job, "detector d%zu, like %zu more, %s", first[k], found[k] - 1, sentences[k]);
    }
}

tetmc_status mmc_read_detectors(const Fields *optode, const MmcSettings *settings, ImportedJob *job,
                                tetmc_error *err) {
    json_t *list = fields_take(optode, "Detector");
    if (settings->has_detector_elements) {
        job_note(job, "the elements labelled -2 are a wide-field detector, which is not carried over, and "
                      "with which MMC "
                      "ignores Optode.Detector; add a detector of type `camera`");
        return TETMC_OK;
    }
    size_t count = json_is_array(list) ? json_array_size(list) : list != NULL;
    if (count > settings->detector_room) {
        job_note(job,
                 "only the first %zu of the %zu detectors are carried over; a `camera` reads a whole grid",
                 settings->detector_room, count);
        count = settings->detector_room;
    }
    Sphere *spheres = NULL;
    tetmc_status status = ALLOCATE(spheres, count, err);
    for (size_t i = 0; status == TETMC_OK && i < count; i++)
        status = read_sphere(optode, json_is_array(list) ? json_array_get(list, i) : list, i, settings,
                             &spheres[i], job, err);
    if (status == TETMC_OK) put_detectors(spheres, count, settings, job);
    free(spheres);
    return status;
}
