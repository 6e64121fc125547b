/* MCML's infinite layers as a finite slab between mirrors, whose totals are those of the infinite one. */
#include "import/mcml.h"

#include "base/memory.h"

/* Graded planes are at least this share of the slab's size apart at the start, which bounds their number. */
#define FINEST_SHARE 1e-4
enum { MAX_PLANES = MCML_MAX_LAYERS + 32, MAX_RINGS = 10000, MAX_TIME_BINS = 10000, MAX_VOXELS = 2000000 };

typedef struct {
    int count;
    double at[MAX_PLANES];
    int32_t label[MAX_PLANES]; /* In depth: the layer that ends at each plane. */
} Planes;

static void add_plane(Planes *planes, double at, int32_t label) {
    planes->label[planes->count] = label;
    planes->at[planes->count++] = at;
}

/* MCML's users write 1e8 cm for a half-space, which single precision cannot walk. Fluence falls at least half
 * as fast as diffusion theory says, so under e^-20 of the light gets as far as this. */
static double kept_thickness(const McmlRun *run, int layer, ImportedJob *job) {
    const ImportedMedium medium = run->media[layer];
    const double attenuation = sqrt(3 * medium.mua * (medium.mua + medium.mus * (1 - medium.g)));
    const double longest = 1e4, reach = attenuation > 40 / longest ? ceil(40 / attenuation) : longest;
    /* Layers above a source stay whole, so that it keeps its depth. */
    const double kept = reach + (layer + 1 == run->source_layer ? run->source_depth : 0);
    if (run->thickness[layer] <= kept || layer + 1 < run->source_layer) return run->thickness[layer];
    job_note(job, "layer %d is cut from %g to %g mm, %s", layer + 1, run->thickness[layer], kept,
             reach < longest ? "which under 1e-8 of the light crosses" : "so some light may cross it");
    return kept;
}

/* The layers' faces, and between them planes that double their distance from the top. */
static void depth_planes(const McmlRun *run, ImportedJob *job, Planes *planes) {
    double bottoms[MCML_MAX_LAYERS], depth = 0;
    for (int layer = 0; layer < run->layer_count; layer++)
        bottoms[layer] = depth += kept_thickness(run, layer, job);
    double graded = fmax(run->dz, FINEST_SHARE * depth);
    add_plane(planes, 0, 0);
    for (int layer = 0; layer < run->layer_count; layer++) {
        while (graded < 0.8 * bottoms[layer]) {
            if (graded > 1.2 * planes->at[planes->count - 1]) add_plane(planes, graded, layer + 1);
            graded *= 2;
        }
        add_plane(planes, bottoms[layer], layer + 1);
    }
}

/* Planes that triple their distance from the beam, which runs through the middle cell. */
static void side_planes(double half_width, double dr, Planes *planes) {
    const int steps = (int)ceil(log(half_width / fmax(dr, FINEST_SHARE * half_width)) / log(3));
    for (int i = 0; i <= steps; i++) add_plane(planes, -half_width / pow(3, i), 0);
    for (int i = steps; i >= 0; i--) add_plane(planes, half_width / pow(3, i), 0);
}

/* Six tets a cell, around its main diagonal, so that neighbouring cells split their shared face alike. */
static void fill_slab(const Planes *side, const Planes *depth, Vector *nodes, int32_t (*tets)[4],
                      int32_t *labels) {
    static const int axis_orders[6][2] = {{0, 1}, {0, 2}, {1, 0}, {1, 2}, {2, 0}, {2, 1}};
    const int32_t strides[3] = {1, side->count, side->count * side->count};
    int32_t tet = 0;
    for (int32_t node = 0; node < strides[2] * depth->count; node++) {
        const int i = node % side->count, j = node / side->count % side->count, k = node / strides[2];
        nodes[node] = vector(side->at[i], side->at[j], depth->at[k]);
        if (i + 1 == side->count || j + 1 == side->count || k + 1 == depth->count) continue;
        for (int order = 0; order < 6; order++, tet++) {
            const int first = axis_orders[order][0], second = axis_orders[order][1];
            const bool even = second == (first + 1) % 3;
            tets[tet][0] = node;
            tets[tet][even ? 1 : 2] = node + strides[first];
            tets[tet][even ? 2 : 1] = node + strides[first] + strides[second];
            tets[tet][3] = node + strides[0] + strides[1] + strides[2];
            labels[tet] = depth->label[k + 1];
        }
    }
}

static tetmc_status mesh_slab(const Planes *side, const Planes *depth, Mesh **mesh, tetmc_error *err) {
    const int node_count = side->count * side->count * depth->count;
    const int tet_count = 6 * (side->count - 1) * (side->count - 1) * (depth->count - 1);
    Vector *nodes = NULL;
    int32_t(*tets)[4] = NULL, *labels = NULL;
    tetmc_status status = ALLOCATE(nodes, node_count, err);
    if (status == TETMC_OK) status = ALLOCATE(tets, tet_count, err);
    if (status == TETMC_OK) status = ALLOCATE(labels, tet_count, err);
    if (status == TETMC_OK) {
        fill_slab(side, depth, nodes, tets, labels);
        status = mesh_from_arrays((double *)nodes, node_count, (int32_t *)tets, labels, tet_count, mesh, err);
    }
    free(nodes);
    free(tets);
    free(labels);
    return status;
}

static void put_rings(ImportedJob *job, const McmlRun *run, const char *name, double z, double direction) {
    fprintf(job->config, "\n[detector.%s]\ntype = rings\n", name);
    job_put_vector(job, "position", vector(0, 0, z));
    job_put_vector(job, "direction", vector(0, 0, direction));
    job_put_number(job, "radius", run->nr * run->dr);
    job_put_number(job, "rings", fmin(run->nr, MAX_RINGS));
    if (run->nt == 0) return;
    /* MCML's curves take the whole face, not only the rings. */
    fprintf(job->config, "\n[detector.%s_in_time]\n", name);
    job_put_vector(job, "position", vector(0, 0, z));
    job_put_number(job, "radius", 2 * job->mesh->upper.x);
    job_put_number(job, "time_stop", run->nt * run->dt);
    job_put_number(job, "time_bins", fmin(run->nt, MAX_TIME_BINS));
}

static void put_bins(ImportedJob *job, const McmlRun *run, double depth) {
    put_rings(job, run, "reflectance", 0, 1);
    if (run->thickness[run->layer_count - 1] <= depth) put_rings(job, run, "transmittance", depth, -1);
    if (run->nr > MAX_RINGS) job_note(job, "the %g rings become %d wider ones", run->nr, MAX_RINGS);
    if (run->na > 1)
        job_note(job, "the %g bins of exit angle are left out; `save_photons` gives the directions", run->na);
    if (run->nt > MAX_TIME_BINS)
        job_note(job, "the %g bins of time become %d wider ones", run->nt, MAX_TIME_BINS);
    if (run->times_absorption)
        job_note(job, "absorption against time is left out; time.stop and time.gates give it");
    if (!run->maps_absorption) return;

    const double reach = run->nr * run->dr, layers = fmin(run->nz, ceil(depth / run->dz - 1e-6));
    if (4 * run->nr * run->nr * layers > MAX_VOXELS) {
        job_note(job,
                 "the bins in radius and depth would be %g voxels and are left out; add a coarser [grid]",
                 4 * run->nr * run->nr * layers);
        return;
    }
    fputs("\n; In place of the bins in radius and depth. Without it the run is faster.\n[grid]\n",
          job->config);
    job_put_vector(job, "spacing", vector(run->dr, run->dr, run->dz));
    job_put_vector(job, "min", vector(-reach, -reach, 0));
    job_put_vector(job, "max", vector(reach, reach, fmax(layers, 1) * run->dz));
}

static double normal_reflectance(double n1, double n2) { return pow((n1 - n2) / (n1 + n2), 2); }

/* Here only the first face's reflection is `specular`, and all else that leaves is `escaped`. */
static void note_unscattered_light(const McmlRun *run, ImportedJob *job) {
    const ImportedMedium top = run->media[0];
    const double first = normal_reflectance(run->n_above, top.n);
    const double second = normal_reflectance(top.n, run->layer_count > 1 ? run->media[1].n : run->n_below);
    const double from_second = pow(1 - first, 2) * second / (1 - first * second);
    if (!run->is_version_2 && top.mua == 0 && top.mus == 0 && from_second > 0)
        job_note(
            job,
            "MCML's specular reflectance, %.6g, counts both faces of the top glass; here the second face's "
            "%.6g is in "
            "escaped_by_side.zmin and in the first ring of `reflectance`, so subtract it there to compare",
            first + from_second, from_second);
    if (run->is_version_2 && !run->is_isotropic)
        job_note(job, "MCML 2.0 lists unscattered light apart, as Rb, Tb and Ab; here it is part of the "
                      "totals, the first rings, the curves and the fluence");
}

/* A source on a face is moved into its layer, by a distance that single precision can tell. */
static void put_source(const McmlRun *run, double depth, ImportedJob *job) {
    double z = 0;
    for (int layer = 1; layer < run->source_layer; layer++) z += run->thickness[layer - 1];
    if (run->source_layer) {
        const double thickness = run->thickness[run->source_layer - 1],
                     margin = fmin(1e-5 * depth, thickness / 2);
        z += fmin(fmax(run->source_depth, margin), thickness - margin);
    }
    fprintf(job->config, "\n[source]\ntype = %s\n", run->is_isotropic ? "isotropic" : "pencil");
    job_put_vector(job, "position", vector(0, 0, z));
    if (!run->is_isotropic) job_put_vector(job, "direction", vector(0, 0, 1));
}

static void put_run(const McmlRun *run, ImportedJob *job) {
    fprintf(job->config, "\n[run]\nphotons = %.0f\n", run->photons);
    if (!run->is_version_2) return;
    fprintf(job->config, "seed = %.0f\n", run->seed);
    job_put_number(job, "roulette", fmin(run->threshold, 0.1));
    if (run->seconds > 0) fprintf(job->config, "time_limit = %.0f s\n", run->seconds);
}

tetmc_status mcml_build_job(const McmlRun *run, ImportedJob *job, tetmc_error *err) {
    Planes side = {0}, depths = {0};
    depth_planes(run, job, &depths);
    /* Light that a mirror turns back has gone far past the last ring, and must come as far again. */
    const double depth = depths.at[depths.count - 1];
    side_planes(2 * run->nr * run->dr + 5 * depth, run->dr, &side);
    TRY(mesh_slab(&side, &depths, &job->mesh, err));

    put_run(run, job);
    fputs("\n[ambient]\n", job->config);
    job_put_number(job, "n", run->n_above);
    job_put_number(job, "n_zmax", run->n_below);
    fputs("; Mirrors make the layers endless.\n", job->config);
    for (int i = 0; i < 4; i++)
        fprintf(job->config, "boundary_%c%s = mirror\n", "xy"[i / 2], i % 2 ? "max" : "min");
    put_source(run, depth, job);
    for (int layer = 0; layer < run->layer_count; layer++) job_put_region(job, layer + 1, run->media[layer]);
    put_bins(job, run, depth);
    note_unscattered_light(run, job);
    return TETMC_OK;
}
