#include "meshing/starter.h"

#include "base/input_files.h"
#include "base/memory.h"
#include "base/staged_file.h"
#include "base/text.h"
#include "config/ini_file.h"
#include "meshing/bounds.h"
#include "meshing/paths.h"

#include <zlib.h>

typedef struct {
    char text[128];
} Seal;

/* The first line, whose checksum of the rest shows whether the file was edited. */
static Seal seal_for(const char *rest) {
    Seal seal;
    snprintf(seal.text, sizeof seal.text,
             "; Written by `tetmc mesh`, which leaves this file alone once it is edited (%08lx).\n",
             crc32(0, (const Bytef *)rest, (uInt)strlen(rest)));
    return seal;
}

bool starter_may_write(const char *path) {
    struct stat existing;
    if (lstat(path, &existing) != 0) return true;
    char *text = NULL;
    if (!S_ISREG(existing.st_mode) || text_read_file(path, MAX_INI_BYTES, &text, NULL) != TETMC_OK)
        return false;
    const char *line_end = strchr(text, '\n');
    const bool sealed =
        line_end && strncmp(text, seal_for(line_end + 1).text, (size_t)(line_end + 1 - text)) == 0;
    free(text);
    return sealed && input_files_allow_replacing(path, NULL) == TETMC_OK;
}

/* Where a beam along +z is sure to meet the body: the middle, or else the nearest triangle that faces it. */
static Vector beam_target(const Mesh *mesh) {
    const Vector middle = bounds_centre((Bounds){mesh->lower, mesh->upper});
    Vector nearest = middle;
    double least = INFINITY;
    for (int32_t i = 0; i < mesh->surface_count; i++) {
        const int32_t tet = mesh->surface[i] / 4, face = mesh->surface[i] % 4;
        const Vector area = mesh_face_area(mesh, tet, face);
        if (area.z > -0.1 * vector_length(area)) continue;
        int32_t nodes[3];
        mesh_face_nodes(mesh, tet, face, nodes);
        Vector centre = vector(0, 0, 0);
        bool covers_middle = true;
        for (int k = 0; k < 3; k++) {
            const Vector from = mesh->nodes[nodes[k]], to = mesh->nodes[nodes[(k + 1) % 3]];
            covers_middle &= vector_cross(vector_sub(from, middle), vector_sub(to, middle)).z <= 0;
            centre = vector_add(centre, vector_scale(from, 1.0 / 3));
        }
        if (covers_middle) return middle;
        const double distance = hypot(centre.x - middle.x, centre.y - middle.y);
        if (distance < least) least = distance, nearest = centre;
    }
    return nearest;
}

/* To a millionth of the body's size. */
static double rounded(double coordinate, double size) {
    const double step = pow(10, floor(log10(size)) - 6);
    return round(coordinate / step) * step + 0.0;
}

static void print_config(FILE *stream, const char *stem, const Mesh *mesh,
                         const tetmc_meshed_region *regions) {
    const char *name = paths_file_name(stem), *quote = strpbrk(name, " ;#") ? "\"" : "";
    fprintf(stream,
            "; The optical properties are placeholders: put in your own. Units are mm, 1/mm, ns and W.\n\n"
            "[run]\nphotons = 1e5\n\n[mesh]\nfile = %s%s.node%s\n\n[ambient]\nn = 1.0\n",
            quote, name, quote);
    for (const tetmc_meshed_region *region = regions; region < regions + mesh->region_count; region++) {
        fprintf(stream, "\n[region.%d]\n", region->label);
        if (region->name[0]) fprintf(stream, "name = %s\n", region->name);
        fputs("mua = 0.02\nmus = 10\ng = 0.9\nn = 1.37\n", stream);
    }
    const double size = bounds_diagonal((Bounds){mesh->lower, mesh->upper});
    const Vector target = beam_target(mesh);
    fprintf(stream, "\n[source]\ntype = pencil\nposition = %.12g %.12g %.12g\ndirection = 0 0 1\npower = 1\n",
            rounded(target.x, size), rounded(target.y, size),
            rounded(mesh->lower.z - pow(10, floor(log10(size)) - 1), size));
}

tetmc_status starter_write(const char *path, const char *stem, const Mesh *mesh,
                           const tetmc_meshed_region *regions, tetmc_error *err) {
    char *body = NULL, *whole = NULL;
    size_t size;
    FILE *stream = open_memstream(&body, &size);
    if (!stream) return OUT_OF_MEMORY(err);
    print_config(stream, stem, mesh, regions);
    if (!text_close_stream(stream, &body)) return OUT_OF_MEMORY(err);
    const int length = asprintf(&whole, "%s%s", seal_for(body).text, body);
    free(body);
    if (length < 0) return OUT_OF_MEMORY(err);
    const tetmc_status status = staged_file_write(path, whole, (size_t)length, err);
    free(whole);
    return status;
}
