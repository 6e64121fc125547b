#include "scene/tissue_cells.h"

#include "base/memory.h"
#include "scene/optics.h"

/* Lines along the grid's third axis measure each column of voxels. As a Fibonacci lattice, no two are in line
 * along the other axes, so a flat face is placed to a voxel over their number. */
enum { LINES = 34, LINE_STRIDE = 21 };

/* In 1/mm; keeps the free path of a clear medium finite. */
#define LEAST_TRANSPORT 1e-6

static const int pairs[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {1, 2}, {2, 0}};

/* Without the shape. `tet` counts in the scene's order. */
static TissueCell tissue_of(const Scene *scene, uint32_t tet) {
    const int32_t region = scene->view.mesh.regions[tet];
    const Medium *medium = &scene->view.media[region];
    const double g = medium_mean_cosine(medium);
    const TetOptics own = scene->view.tet_optics ? scene->view.tet_optics[tet]
                                                 : (TetOptics){medium->absorber.mua, medium->half_path};
    const double transport = own.mua + (1 - g) * TETMC_LN2 / own.half_path;
    return (TissueCell){.n_squared = medium->absorber.n * medium->absorber.n,
                        .transport = (float)fmax(transport, LEAST_TRANSPORT),
                        .region = region};
}

static void measure_tets(const Scene *scene, TissueCell *cells) {
    const Mesh *mesh = scene->geometry->mesh;
    for (uint32_t tet = 0; tet < scene->view.mesh.tet_count; tet++) {
        const int32_t own = scene->geometry->input_tets[tet];
        TissueCell *cell = &cells[own];
        const Vector centre = mesh_tet_centre(mesh, own);
        *cell = tissue_of(scene, tet);
        cell->volume = (float)mesh_tet_volume(mesh, own);
        for (int k = 0; k < 4; k++) {
            const Vector arm = vector_sub(mesh->nodes[mesh->tets[own][k]], centre);
            for (int i = 0; i < 6; i++)
                cell->spread[i] += (float)(arm.axis[pairs[i][0]] * arm.axis[pairs[i][1]] / 20);
        }
    }
}

/* Integrals over a voxel's tissue, in voxels and from its centre. */
typedef struct {
    float volume, first[3], second[6], n_squared, free_path;
    float lead; /* Of `region` over all others, in a weighted majority vote. */
    int32_t region;
} VoxelSums;

static void add_stretch(VoxelSums *sums, const TissueCell *tissue, Vector middle, double length) {
    const float volume = (float)(length / LINES);
    sums->volume += volume;
    for (int k = 0; k < 3; k++) sums->first[k] += volume * (float)middle.axis[k];
    for (int i = 0; i < 6; i++)
        sums->second[i] += volume * (float)(middle.axis[pairs[i][0]] * middle.axis[pairs[i][1]]);
    sums->second[2] += volume * (float)(length * length / 12);
    sums->n_squared += volume * tissue->n_squared;
    sums->free_path += volume / tissue->transport;
    sums->lead += sums->region == tissue->region ? volume : -volume;
    if (sums->lead < 0) sums->region = tissue->region;
    sums->lead = fabsf(sums->lead);
}

/* A tet in voxels from the grid's lower corner. It is where normal . p <= offset for each face. */
typedef struct {
    Vector lower, upper, normals[4];
    double offsets[4];
} GridTet;

static GridTet grid_tet(const Scene *scene, const Vector gradients[3], uint32_t tet) {
    const Mesh *mesh = scene->geometry->mesh;
    GridTet shape = {.lower = vector(INFINITY, INFINITY, INFINITY),
                     .upper = vector(-INFINITY, -INFINITY, -INFINITY)};
    Vector corners[4];
    for (int i = 0; i < 4; i++)
        for (int k = 0; k < 3; k++) {
            const Vector node = mesh->nodes[mesh->tets[scene->geometry->input_tets[tet]][i]];
            const double at = corners[i].axis[k] =
                vector_dot(gradients[k], vector_sub(node, scene->lattice.origin)) + 0.5;
            shape.lower.axis[k] = fmax(0, fmin(shape.lower.axis[k], at));
            shape.upper.axis[k] = fmin(scene->lattice.size[k], fmax(shape.upper.axis[k], at));
        }
    for (int i = 0; i < 4; i++) {
        const Vector base = corners[(i + 1) % 4];
        const Vector normal =
            vector_cross(vector_sub(corners[(i + 2) % 4], base), vector_sub(corners[(i + 3) % 4], base));
        const double height = vector_dot(normal, vector_sub(corners[i], base));
        shape.normals[i] = vector_scale(normal, height > 0 ? -1 : 1);
        shape.offsets[i] = height == 0 ? -INFINITY : vector_dot(shape.normals[i], base);
    }
    return shape;
}

static void add_line(const Lattice *lattice, const GridTet *shape, const TissueCell *tissue, double x,
                     double y, VoxelSums *sums) {
    if (x < shape->lower.x || x > shape->upper.x || y < shape->lower.y || y > shape->upper.y) return;
    double from = shape->lower.z, to = shape->upper.z;
    for (int i = 0; i < 4; i++) {
        const Vector normal = shape->normals[i];
        const double room = shape->offsets[i] - normal.x * x - normal.y * y;
        if (normal.z == 0 && room < 0) return;
        if (normal.z > 0 && room < to * normal.z) to = room / normal.z;
        if (normal.z < 0 && room < from * normal.z) from = room / normal.z;
    }
    if (!(from < to)) return;
    const size_t i = (size_t)x, j = (size_t)y;
    for (size_t k = (size_t)from; (double)k < to; k++) {
        const double low = fmax(from - (double)k, 0), high = fmin(to - (double)k, 1);
        add_stretch(&sums[i + (size_t)lattice->size[0] * (j + (size_t)lattice->size[1] * k)], tissue,
                    vector(x - (double)i - 0.5, y - (double)j - 0.5, (low + high - 1) / 2), high - low);
    }
}

static void add_tet(const Lattice *lattice, const GridTet *shape, const TissueCell *tissue, VoxelSums *sums) {
    for (int k = 0; k < 3; k++)
        if (!(shape->lower.axis[k] < shape->upper.axis[k])) return;
    for (int j = (int)shape->lower.y; j < shape->upper.y; j++)
        for (int i = (int)shape->lower.x; i < shape->upper.x; i++)
            for (int line = 0; line < LINES;
                 line++) /* At offsets that no mesh's edges are likely to share. */
                add_line(lattice, shape, tissue, i + (line + 0.5219) / LINES,
                         j + (line * LINE_STRIDE % LINES + 0.4873) / LINES, sums);
}

/* A sliver that the lines have nearly missed counts as larger, as its volume is a divisor. */
static TissueCell voxel_of(const Lattice *lattice, const VoxelSums *sums) {
    TissueCell cell = {.volume =
                           (float)(fmax(sums->volume, 0.1 / LINES) * fabs(lattice_signed_volume(lattice))),
                       .n_squared = sums->n_squared / sums->volume,
                       .transport = sums->volume / sums->free_path,
                       .region = sums->region};
    for (int from = 0; from < 6; from++) {
        const int a = pairs[from][0], b = pairs[from][1];
        const double spread =
            (sums->second[from] - sums->first[a] * sums->first[b] / sums->volume) / sums->volume;
        for (int to = 0; to < 6; to++) {
            const int c = pairs[to][0], d = pairs[to][1];
            cell.spread[to] +=
                (float)(spread * (lattice->step[a].axis[c] * lattice->step[b].axis[d] +
                                  (a != b) * lattice->step[b].axis[c] * lattice->step[a].axis[d]));
        }
    }
    return cell;
}

static tetmc_status measure_voxels(const Scene *scene, TissueCell *cells, size_t count, tetmc_error *err) {
    const Lattice *lattice = &scene->lattice;
    const Vector gradients[3] = {lattice_gradient(lattice, 0), lattice_gradient(lattice, 1),
                                 lattice_gradient(lattice, 2)};
    VoxelSums *sums = NULL;
    TRY(ALLOCATE(sums, count, err));
    for (uint32_t tet = 0; tet < scene->view.mesh.tet_count; tet++) {
        const GridTet shape = grid_tet(scene, gradients, tet);
        const TissueCell tissue = tissue_of(scene, tet);
        add_tet(lattice, &shape, &tissue, sums);
    }
    for (size_t i = 0; i < count; i++)
        if (sums[i].volume > 0) cells[i] = voxel_of(lattice, &sums[i]);
    free(sums);
    return TETMC_OK;
}

tetmc_status tissue_cells_create(const Scene *scene, bool of_voxels, TissueCell **cells, size_t *count,
                                 tetmc_error *err) {
    *count = of_voxels ? lattice_voxel_count(&scene->lattice) : scene->view.mesh.tet_count;
    TRY(ALLOCATE(*cells, *count, err));
    if (of_voxels) return measure_voxels(scene, *cells, *count, err);
    measure_tets(scene, *cells);
    return TETMC_OK;
}
