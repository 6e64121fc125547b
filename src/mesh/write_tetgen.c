#include "base/memory.h"
#include "base/staged_file.h"
#include "mesh/mesh.h"

#include <stdio.h>
#include <string.h>

/* With the fewest digits, from 15 up, that read back as the same number. */
static void write_coordinate(FILE *stream, double value) {
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, " %.*g", digits, value);
        if (strtod(text, NULL) == value) break;
    }
    fputs(text, stream);
}

static void write_nodes(FILE *stream, const Mesh *mesh) {
    fprintf(stream, "%d 3 0 0\n", mesh->node_count);
    for (int32_t node = 0; node < mesh->node_count; node++) {
        fprintf(stream, "%d", node + 1);
        for (int k = 0; k < 3; k++) write_coordinate(stream, mesh->nodes[node].axis[k]);
        fputc('\n', stream);
    }
}

static void write_tets(FILE *stream, const Mesh *mesh) {
    fprintf(stream, "%d 4 1\n", mesh->tet_count);
    for (int32_t tet = 0; tet < mesh->tet_count; tet++) {
        const int32_t *corners = mesh->tets[tet];
        fprintf(stream, "%d %d %d %d %d %d\n", tet + 1, corners[0] + 1, corners[1] + 1, corners[2] + 1,
                corners[3] + 1, mesh->regions[mesh->tet_region[tet]].label);
    }
}

static tetmc_status fill(const StagedFile *file, void (*write_rows)(FILE *, const Mesh *), const Mesh *mesh,
                         tetmc_error *err) {
    FILE *stream = fopen(file->temporary, "w");
    if (stream) write_rows(stream, mesh);
    bool written = stream && !ferror(stream);
    if (stream && fclose(stream) != 0) written = false;
    return written ? TETMC_OK : staged_file_failure(file->path, err);
}

static tetmc_status begin(StagedFile *file, const char *stem, const char *suffix, tetmc_error *err) {
    char path[PATH_MAX + 8];
    snprintf(path, sizeof path, "%s%s", stem, suffix);
    return staged_file_begin(file, path, err);
}

/* Neither file takes its place until both are written. */
tetmc_status mesh_write_tetgen(const Mesh *mesh, const char *stem, tetmc_error *err) {
    StagedFile nodes, tets;
    TRY(begin(&nodes, stem, ".node", err));
    tetmc_status status = fill(&nodes, write_nodes, mesh, err);
    if (status == TETMC_OK) status = begin(&tets, stem, ".ele", err);
    if (status == TETMC_OK) status = staged_file_end(&tets, fill(&tets, write_tets, mesh, err), err);
    return staged_file_end(&nodes, status, err);
}
