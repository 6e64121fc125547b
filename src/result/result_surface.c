/* /surface: the outer triangles and their exitance. */
#include "result/result_parts.h"

#include "base/memory.h"
#include "formats/vtkhdf.h"

/* With only the nodes that the triangles use. */
static tetmc_status write_triangles(ResultWriter *writer) {
    const Mesh *mesh = writer->scene->geometry->mesh;
    int32_t *numbers = NULL, *corners = NULL; /* A node's number is 1 more than its place, or 0. */
    Vector *points = NULL;
    tetmc_status status = ALLOCATE(numbers, mesh->node_count, writer->err);
    if (status == TETMC_OK) status = ALLOCATE(corners, 3 * (size_t)mesh->surface_count, writer->err);
    if (status == TETMC_OK) status = ALLOCATE(points, mesh->node_count, writer->err);
    if (status == TETMC_OK) {
        int32_t used = 0;
        for (size_t i = 0; i < (size_t)mesh->surface_count; i++) {
            int32_t nodes[3];
            mesh_face_nodes(mesh, mesh->surface[i] / 4, mesh->surface[i] % 4, nodes);
            for (size_t k = 0; k < 3; k++) {
                if (!numbers[nodes[k]]) {
                    points[used] = mesh->nodes[nodes[k]];
                    numbers[nodes[k]] = ++used;
                }
                corners[3 * i + k] = numbers[nodes[k]] - 1;
            }
        }
        const VtkCells cells = {points, (size_t)used, corners, (size_t)mesh->surface_count, 3, false};
        vtkhdf_write_cells(&writer->file, "/surface", &cells);
    }
    free(numbers);
    free(corners);
    free(points);
    return status;
}

tetmc_status result_write_surface(ResultWriter *writer) {
    const Scene *scene = writer->scene;
    const uint32_t count = scene->view.mesh.triangle_count;
    TRY(write_triangles(writer));
    double *factors = NULL;
    TRY(ALLOCATE(factors, count, writer->err));
    for (uint32_t i = 0; i < count; i++) {
        const double area = geometry_triangle_area(scene->geometry, i);
        factors[i] = area > 0 ? 1 / area : 0;
    }
    const FieldPlan plan = {.path = "/surface/CellData/exitance",
                            .units = "W/mm^2",
                            .shape = h5_list(count),
                            .first_cell = scene->layout.triangle_cell,
                            .length = count,
                            .gates = 1,
                            .order = scene->geometry->input_triangles,
                            .factor = settings_power(scene->settings) / UNITS_PER_PHOTON,
                            .factors = factors};
    const tetmc_status status = result_write_map(writer, &plan, NULL, NULL);
    free(factors);
    return status;
}
