/* The mesh readers and checks. An input's first line names the format, and a form feed parts its files. */
#include "fuzz/harness.h"
#include "mesh/report.h"

static const char *write_files(Input input) {
    const Input format = input_take(&input, '\n');
    static const char *const files[][2] = {{"gmsh", "a.msh"},   {"toast", "a.msh"}, {"timos", "a.mesh"},
                                           {"medit", "a.mesh"}, {"vtu", "a.vtu"},   {"vtk", "a.vtk"},
                                           {"jmesh", "a.jmsh"}, {"matlab", "a.mat"}};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        if (input_is(format, files[i][0])) return scratch_file(files[i][1], input);
    if (input_is(format, "abaqus")) {
        /* Without a slash, *INCLUDE stays in the scratch folder. */
        input = input_take(&input, '/');
        const char *path = scratch_file("a.inp", input_take(&input, '\f'));
        scratch_file("b.inp", input);
        return path;
    }
    if (input_is(format, "nirfast")) {
        scratch_file("b.node", input_take(&input, '\f'));
        scratch_file("b.region", input_take(&input, '\f'));
        return scratch_file("b.elem", input);
    }
    const bool mmc = input_is(format, "mmc");
    scratch_file(mmc ? "node_a.dat" : "a.node", input_take(&input, '\f'));
    return scratch_file(mmc ? "elem_a.dat" : "a.ele", input);
}

/* A closed surface has no net area, and each tet is its neighbours' neighbour. */
static void require_sound(const Mesh *mesh) {
    Vector net = vector(0.0, 0.0, 0.0);
    for (int32_t tet = 0; tet < mesh->tet_count; tet++) {
        REQUIRE(mesh_tet_volume(mesh, tet) > 0.0);
        for (int face = 0; face < 4; face++) {
            const int32_t other = mesh->neighbours[tet][face];
            if (other < 0) net = vector_add(net, mesh_face_area(mesh, tet, face));
            int links = 0;
            for (int k = 0; k < 4 && other >= 0; k++) links += mesh->neighbours[other][k] == tet;
            REQUIRE(other < 0 ? mesh->surface[~other] == 4 * tet + face : links == 1);
        }
    }
    const Vector diagonal = vector_sub(mesh->upper, mesh->lower);
    REQUIRE(vector_length(net) <= 1e-9 * vector_dot(diagonal, diagonal));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const MeshOptions options = {.mm_per_unit = 1.0, .weld = size % 2, .labels = size % 5 ? NULL : "1"};
    tetmc_error err = {0};
    MeshDraft draft;
    tetmc_status status = draft_begin(&draft, &err);
    if (status == TETMC_OK)
        status = draft_read(&draft, write_files((Input){data, size}), options, NULL, &err);
    if (status == TETMC_OK) status = draft_finish(&draft, options, NULL, &err);
    if (accepted(status, &err)) require_sound(draft.mesh);
    json_t *report = NULL;
    if (draft.mesh->region_count)
        REQUIRE(draft_report(&draft, status == TETMC_OK, NULL, &report, &err) == TETMC_OK);
    json_decref(report);
    Mesh *mesh = NULL;
    draft_end(&draft, status, &mesh);
    mesh_free(mesh);
    return 0;
}
