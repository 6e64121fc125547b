/* The parts of a result that do not depend on the photons. */
#include "result/readings.h"

#include "base/memory.h"
#include "config/tissue.h"
#include "formats/vtkhdf.h"
#include "mesh/mesh_arrays.h"
#include "result/oct_findings.h"
#include "result/radiance.h"
#include "transport/grid.h"
#include "transport/search.h"

static void add_mesh(const Scene *scene, ArraySet *set) {
    const Mesh *mesh = scene->geometry->mesh;
    mesh_lend_arrays(mesh, scene->view.gate_count > 1, set);
    int32_t *labels = arrays_add(set, MESH_LABELS_PATH, TETMC_INT32, h5_list((size_t)mesh->tet_count), "1");
    for (int32_t tet = 0; labels && tet < mesh->tet_count; tet++)
        labels[tet] = mesh->regions[mesh->tet_region[tet]].label;
    for (int i = 0; i < mesh->region_count; i++) {
        const char *name = scene->settings->regions[i].name;
        if (name)
            arrays_put_note(set, MESH_REGIONS_PATH, mesh_name_attribute(mesh->regions[i].label).text, name);
    }
}

/* With only the nodes that the triangles use. */
static void add_surface(const Mesh *mesh, ArraySet *set) {
    const size_t count = (size_t)mesh->surface_count;
    int32_t *numbers =
        memory_zeroed((size_t)mesh->node_count, sizeof *numbers); /* 1 more than a node's place, or 0. */
    int32_t *corners = arrays_add(set, "/surface/Connectivity", TETMC_INT32, h5_list(3 * count), "1");
    int32_t used = 0;
    for (size_t i = 0; numbers && corners && i < count; i++) {
        int32_t nodes[3];
        mesh_face_nodes(mesh, mesh->surface[i] / 4, mesh->surface[i] % 4, nodes);
        for (size_t k = 0; k < 3; k++) {
            if (!numbers[nodes[k]]) numbers[nodes[k]] = ++used;
            corners[3 * i + k] = numbers[nodes[k]] - 1;
        }
    }
    arrays_have_memory(set, numbers != NULL);
    Vector *points = arrays_add(set, "/surface/Points", TETMC_FLOAT64, h5_table((size_t)used, 3), "mm");
    for (int32_t node = 0; numbers && points && node < mesh->node_count; node++)
        if (numbers[node]) points[numbers[node] - 1] = mesh->nodes[node];
    vtkhdf_describe_cells(set, "/surface", (VtkCells){(size_t)used, count, 3, false});
    free(numbers);
}

/* 0 unless a region has that label. */
static int32_t outside_label(const Mesh *mesh) {
    int32_t label = 0;
    for (int i = mesh->region_count - 1; i >= 0; i--) label -= mesh->regions[i].label == label;
    return label;
}

/* Labels the voxels whose centres are in a tet, among those in its bounds. A centre on a face between regions
 * gets the higher label, in whatever order the tets come. */
static void paint_tet(const Scene *scene, uint32_t tet, int32_t outside, int32_t *labels) {
    const Geometry *geometry = scene->geometry;
    const Lattice *lattice = &scene->lattice;
    const Mesh *mesh = geometry->mesh;
    Vector lower = vector(INFINITY, INFINITY, INFINITY), upper = vector_scale(lower, -1);
    for (int corner = 0; corner < 4; corner++) {
        const Vector node = mesh->nodes[mesh->tets[geometry->input_tets[tet]][corner]];
        const Vector at = widen(grid_coordinates(&scene->view.grid, narrow(geometry_local(geometry, node))));
        for (int k = 0; k < 3; k++) {
            lower.axis[k] = fmin(lower.axis[k], at.axis[k]);
            upper.axis[k] = fmax(upper.axis[k], at.axis[k]);
        }
    }
    int32_t from[3], to[3];
    for (int k = 0; k < 3; k++) {
        from[k] = (int32_t)fmin(fmax(ceil(lower.axis[k] - 0.01), 0), lattice->size[k]);
        to[k] = (int32_t)fmax(fmin(floor(upper.axis[k] + 0.01), lattice->size[k] - 1), -1);
    }
    for (int32_t z = from[2]; z <= to[2]; z++)
        for (int32_t y = from[1]; y <= to[1]; y++)
            for (int32_t x = from[0]; x <= to[0]; x++) {
                const Vec3 centre =
                    narrow(geometry_local(geometry, lattice_position(lattice, vector(x, y, z))));
                const int32_t own = mesh->regions[geometry->view.regions[tet]].label;
                int32_t *label = &labels[x + lattice->size[0] * (y + lattice->size[1] * z)];
                if ((*label == outside || own > *label) && tet_depth(&geometry->view.planes[tet], centre) >=
                                                               -rounding_reach(&geometry->view, centre))
                    *label = own;
            }
}

static void add_grid(const Scene *scene, ArraySet *set) {
    static const char *const path = "/grid/PointData/region";
    const int32_t outside = outside_label(scene->geometry->mesh);
    vtkhdf_describe_image(set, "/grid", &scene->lattice);
    int32_t *labels =
        arrays_add(set, path, TETMC_INT32, job_tally(&scene->table, TALLY_GRID_FLUENCE)->shape, "1");
    if (!labels) return;
    for (size_t i = 0; i < scene->view.grid.voxel_count; i++) labels[i] = outside;
    for (uint32_t tet = 0; tet < scene->view.mesh.tet_count; tet++) paint_tet(scene, tet, outside, labels);
    arrays_put_attribute(set, path, "outside", TETMC_INT32, (H5Shape){0}, &outside);
}

static void add_sources(const Scene *scene, ArraySet *set) {
    const H5Shape shape = h5_table(scene->view.source_count, 3);
    Vector *positions = arrays_add(set, "/sources/position", TETMC_FLOAT64, shape, "mm");
    Vector *directions = arrays_add(set, "/sources/direction", TETMC_FLOAT64, shape, "1");
    for (uint32_t i = 0; positions && directions && i < scene->view.source_count; i++) {
        const SourceSurvey survey = scene_survey_source(scene, 0, i, 0);
        positions[i] = survey.position;
        directions[i] = survey.direction;
    }
}

static void add_detector(const DetectorSettings *given, const DetectorPlace *place, ArraySet *set) {
    arrays_put_attribute(set, array_path("/detectors/%s", given->section.name).text, "position",
                         TETMC_FLOAT64, h5_list(3), place->position.axis);
    if (given->scan_lines) oct_add_scan(given, place, set);
    if (detector_has_pixels(given)) camera_add_setting(given, place, set);
}

/* Of a region's own absorbers, the values that the run took from their tables. */
static void add_absorbers(const Settings *settings, int index, ArraySet *set) {
    const RegionSettings *region = &settings->regions[index];
    for (int i = 0; i < MAX_ABSORBERS; i++) {
        const SpectrumRow row = absorber_as_used(region, i),
                          other = settings_have_fluorescence(settings)
                                      ? absorber_as_used(&settings->other_colour.regions[index], i)
                                      : row;
        const double rows[] = {row.wavelength, row.value, other.wavelength, other.value};
        if (row.wavelength > 0)
            arrays_put(set, array_path("/inputs/region.%s.%s", region->section.name, absorber_key(i)).text,
                       TETMC_FLOAT64, h5_table(other.wavelength > row.wavelength ? 2 : 1, 2), rows, "1");
    }
}

void setting_add(const Scene *scene, ArraySet *set) {
    add_mesh(scene, set);
    add_surface(scene->geometry->mesh, set);
    if (scene->view.features & FEATURE_GRID) add_grid(scene, set);
    add_sources(scene, set);
    const Value_LIST *frequencies = &scene->settings->time.frequencies;
    if (frequencies->count)
        arrays_put(set, "/frequencies", TETMC_FLOAT64, h5_list((size_t)frequencies->count),
                   frequencies->values, "GHz");
    for (int i = 0; i < scene->settings->detector_count; i++)
        add_detector(&scene->settings->detectors[i], &scene->detector_places[i], set);
    for (size_t i = 0; i < scene->inputs.count; i++) {
        const Array *input = scene->inputs.arrays[i];
        arrays_lend(set, input->path, input->type, input->shape, input->data,
                    arrays_note(&scene->inputs, input->path, "units"));
    }
    for (int i = 0; i < scene->settings->region_count; i++) add_absorbers(scene->settings, i, set);
    char *config = settings_to_text(scene->settings);
    arrays_put_text(set, "/config", config);
    free(config);
}
