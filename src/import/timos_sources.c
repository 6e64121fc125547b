/* The source file has a count, and then a line for each source: its type, its place and its photons. */
#include "import/landing.h"
#include "import/timos.h"

#include "base/memory.h"

#include <string.h>

enum { POINT = 1, ELEMENT = 2, PENCIL = 11, TRIANGLE = 12 };

typedef struct {
    int64_t type;
    Vector position, direction; /* mm; of length 1. */
    int32_t item;               /* A tet, or a triangle of the surface. */
    double photons;
    Location at;
} Row;

/* A triangle of the surface, by its ascending nodes. */
typedef struct {
    int32_t nodes[3], triangle;
} Face;

typedef struct {
    const TimosBody *body;
    const Mesh *mesh;
    Face *faces; /* Sorted; made when first needed. */
    Row *rows;
    int64_t count;
    double photons;
} Sources;

static int by_number(const void *a, const void *b) {
    return (*(const int32_t *)a > *(const int32_t *)b) - (*(const int32_t *)a < *(const int32_t *)b);
}
static int by_nodes(const void *a, const void *b) {
    return memcmp(((const Face *)a)->nodes, ((const Face *)b)->nodes, sizeof(Face){0}.nodes);
}

static tetmc_status read_triangle(Scanner *file, Sources *sources, Row *row, tetmc_error *err) {
    const Mesh *mesh = sources->mesh;
    const size_t count = (size_t)mesh->surface_count;
    if (!sources->faces) {
        TRY(ALLOCATE(sources->faces, count, err));
        for (int32_t i = 0; i < mesh->surface_count; i++) {
            sources->faces[i].triangle = i;
            mesh_face_nodes(mesh, mesh->surface[i] / 4, mesh->surface[i] % 4, sources->faces[i].nodes);
            qsort(sources->faces[i].nodes, 3, sizeof(int32_t), by_number);
        }
        qsort(sources->faces, count, sizeof(Face), by_nodes);
    }
    Face wanted = {0};
    for (int k = 0; k < 3; k++) {
        int64_t node = 0;
        TRY(scanner_integer(file, "a node of the triangle", 1, mesh->node_count, &node, err));
        wanted.nodes[k] = (int32_t)node - 1;
    }
    qsort(wanted.nodes, 3, sizeof(int32_t), by_number);
    const Face *found = bsearch(&wanted, sources->faces, count, sizeof(Face), by_nodes);
    if (!found)
        return BAD_INPUT(err, file->at, "give the mesh that this file is for",
                         "these nodes are no triangle of the outer surface");
    row->item = found->triangle;
    return TETMC_OK;
}

static tetmc_status read_vector(Scanner *file, const char *what, Vector *value, tetmc_error *err) {
    for (int k = 0; k < 3; k++) TRY(scanner_real(file, what, &value->axis[k], err));
    return TETMC_OK;
}

static tetmc_status read_row(Scanner *file, Sources *sources, Row *row, tetmc_error *err) {
    const TimosBody *body = sources->body;
    int64_t element = 0, photons = 0;
    TRY(scanner_next_integer(file, "a source's type", 0, INT32_MAX, &row->type, err));
    row->at = file->at;
    if (row->type == ELEMENT) {
        TRY(scanner_integer(file, "the element", 1, body->element_count, &element, err));
        row->item = body->tet_of_element[element - 1];
        if (row->item < 0) return BAD_INPUT(err, file->at, "label it from 1 up", "the element is air");
    } else if (row->type == TRIANGLE) {
        TRY(read_triangle(file, sources, row, err));
    } else if (row->type == POINT || row->type == PENCIL) {
        /* TIM-OS finds a pencil's element itself. */
        if (row->type == PENCIL)
            TRY(scanner_integer(file, "the element", INT32_MIN, INT32_MAX, &element, err));
        TRY(read_vector(file, "a coordinate", &row->position, err));
        row->position = vector_scale(row->position, body->mm_per_unit);
        if (row->type == PENCIL) TRY(read_vector(file, "a part of the direction", &row->direction, err));
        if (row->type == PENCIL) row->direction = vector_unit(row->direction);
        if (!isfinite(vector_length(row->direction) + vector_length(row->position)))
            return BAD_INPUT(err, file->at, "correct the line",
                             "the source has no direction, or no finite position");
    } else {
        return BAD_INPUT(err, file->at, "use 1 (point), 2 (element), 11 (pencil) or 12 (triangle)",
                         "there is no source of type %lld", (long long)row->type);
    }
    TRY(scanner_integer(file, "the number of photons", 0, (int64_t)1e15, &photons, err));
    sources->photons += row->photons = (double)photons;
    return scanner_end_line(file, err);
}

static tetmc_status read_rows(Scanner *file, Sources *sources, tetmc_error *err) {
    TRY(scanner_next_integer(file, "the number of sources", 1, MESH_MAX_TETS, &sources->count, err));
    TRY(scanner_require_room(file, sources->count, sizeof "2 1 1", "sources", err));
    TRY(scanner_end_line(file, err));
    TRY(ALLOCATE(sources->rows, sources->count, err));
    for (int64_t i = 0; i < sources->count; i++) TRY(read_row(file, sources, &sources->rows[i], err));
    if (scanner_seek_word(file))
        return BAD_INPUT(err, file->at, "make the number on the first line agree with the lines",
                         "the file has more than its %lld sources", (long long)sources->count);
    if (sources->photons >= 1 && sources->photons <= 1e15) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(file->at.file), "give 1 to 1e15 in all", "the sources have %g photons",
                     sources->photons);
}

static double n_of_tet(const Sources *sources, int32_t tet) {
    return sources->body->by_label[sources->mesh->regions[sources->mesh->tet_region[tet]].label - 1].n;
}

/* The tet whose faces the point is least beyond. */
static int32_t tet_holding(const Mesh *mesh, Vector point, double *beyond) {
    int32_t best = 0;
    *beyond = INFINITY;
    for (int32_t tet = 0; *beyond > 0 && tet < mesh->tet_count; tet++) {
        double most = -INFINITY;
        for (int face = 0; face < 4 && most < *beyond; face++)
            most = fmax(most, vector_dot(vector_unit(mesh_face_area(mesh, tet, face)),
                                         vector_sub(point, mesh->nodes[mesh->tets[tet][face ^ 1]])));
        if (most < *beyond) *beyond = most, best = tet;
    }
    return best;
}

/* TIM-OS starts a pencil inside, unrefracted, less what the ambient medium would reflect at normal incidence.
 * A pencil that meets the surface squarely gets just that from outside. */
static tetmc_status put_point(const Sources *sources, int64_t index, ImportedJob *job, tetmc_error *err) {
    const Row *row = &sources->rows[index];
    const Mesh *mesh = sources->mesh;
    const TimosBody *body = sources->body;
    const int32_t touched = landing_triangle(mesh, row->position);
    const bool reflects = row->type == PENCIL && !body->is_matched;
    const bool enters = reflects && touched >= 0 &&
                        vector_dot(vector_unit(surface_area(mesh, touched)), row->direction) < -1 + 1e-9;
    const Vector start =
        touched < 0 || enters ? row->position : landing_under(mesh, touched, row->position, row->direction);
    double power = row->photons / sources->photons, beyond = 0;
    const double n = n_of_tet(
        sources, tet_holding(mesh, vector_step(start, row->direction, landing_depth(mesh)), &beyond));
    if (touched < 0 && beyond > 2 * landing_depth(mesh))
        return BAD_INPUT(err, row->at, "move it into the mesh, as TIM-OS requires",
                         "the source is outside the mesh");
    if (reflects && !enters && n != body->n_outside) {
        power *= 1 - pow((n - body->n_outside) / (n + body->n_outside), 2);
        job_note(
            job,
            "as in TIM-OS, a pencil that is oblique or inside starts unrefracted, and its `power` lacks the "
            "reflection at normal incidence; `fractions` are of what is left");
    }
    fprintf(job->config, sources->count > 1 ? "\n[source.s%lld]\n" : "\n[source]\n", (long long)index + 1);
    if (touched >= 0 && !enters)
        fprintf(job->config, "; Moved %g mm under the surface.\n", landing_depth(mesh));
    fprintf(job->config, "type = %s\n", row->type == PENCIL ? "pencil" : "isotropic");
    job_put_vector(job, "position", start);
    if (row->type == PENCIL) job_put_vector(job, "direction", row->direction);
    job_put_number(job, "power", power);
    return TETMC_OK;
}

static tetmc_status put_glow(const Sources *sources, double *densities, ImportedJob *job, tetmc_error *err) {
    double power = 0;
    for (const Row *row = sources->rows; row < sources->rows + sources->count; row++) {
        if (row->type != ELEMENT) continue;
        power += row->photons / sources->photons;
        densities[row->item] += row->photons / sources->photons / mesh_tet_volume(sources->mesh, row->item);
    }
    fputs("\n[source.elements]\ntype = volume\n", job->config);
    job_put_number(job, "power", power);
    return job_put_table(job, "density", "density", densities, (size_t)sources->mesh->tet_count, 1, err);
}

static tetmc_status put_sources(const Sources *sources, Location at, ImportedJob *job, tetmc_error *err) {
    int64_t counts[TRIANGLE + 1] = {0};
    for (int64_t i = 0; i < sources->count; i++)
        counts[sources->rows[i].type] += sources->rows[i].photons > 0;
    const int64_t room = MAX_IMPORTED_OPTODES - counts[POINT] - counts[PENCIL] - (counts[ELEMENT] > 0);
    if (room < 0)
        return BAD_INPUT(err, at, "use fewer, or glowing elements",
                         "there are more than %d points and pencils", MAX_IMPORTED_OPTODES);
    fprintf(job->config, "\n[run]\nphotons = %.0f\n", sources->photons);

    LitTriangle *lit = NULL;
    double *densities = NULL;
    size_t lit_count = 0;
    tetmc_status status = ALLOCATE(lit, counts[TRIANGLE], err);
    for (int64_t i = 0; i < sources->count && status == TETMC_OK; i++) {
        const Row *row = &sources->rows[i];
        if (row->photons == 0 || row->type == ELEMENT) continue;
        if (row->type == TRIANGLE)
            lit[lit_count++] = (LitTriangle){row->item, row->photons / sources->photons};
        else
            status = put_point(sources, i, job, err);
    }
    if (status == TETMC_OK && lit_count)
        status = timos_put_triangles(lit, lit_count, (int)room, at, job, err);
    if (status == TETMC_OK && counts[ELEMENT]) status = ALLOCATE(densities, sources->mesh->tet_count, err);
    if (status == TETMC_OK && counts[ELEMENT]) status = put_glow(sources, densities, job, err);
    free(lit);
    free(densities);
    return status;
}

tetmc_status timos_read_sources(Scanner *file, const TimosBody *body, ImportedJob *job, tetmc_error *err) {
    Sources sources = {.body = body, .mesh = job->mesh};
    tetmc_status status = read_rows(file, &sources, err);
    if (status == TETMC_OK) status = put_sources(&sources, IN_FILE(file->at.file), job, err);
    free(sources.faces);
    free(sources.rows);
    return status;
}
