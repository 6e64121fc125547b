/* Tells a surface's format, and makes a closed surface with shared nodes of what its reader gives. */
#include "formats/conversions.h"
#include "meshing/model_readers.h"
#include "meshing/paths.h"
#include "meshing/rows.h"
#include "meshing/segments.h"
#include "meshing/surface_formats.h"
#include "meshing/triangulate.h"

#include <stdio.h>

typedef tetmc_status (*FormatReader)(SurfaceFile *file, tetmc_error *err);

/* FreeSurfer's files have names such as lh.pial, so they go by their first bytes. Null for an unknown format.
 */
static FormatReader reader_for(const char *path) {
    static const struct {
        const char *extension;
        FormatReader read;
    } formats[] = {
        {"stl", read_stl}, {"off", read_off}, {"obj", read_obj}, {"ply", read_ply}, {"gii", read_gifti}};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (paths_has_extension(path, formats[i].extension)) return formats[i].read;
    char start[16] = "";
    if (strncmp(scanner_peek(path, start, sizeof start).cursor, "#!ascii", strlen("#!ascii")) == 0)
        return read_freesurfer_text;
    const bool has_magic = strncmp(start, "\xFF\xFF", 2) == 0 && (unsigned char)start[2] >= 0xFD;
    return has_magic && !paths_has_extension(path, "raw") ? read_freesurfer : NULL;
}

bool surface_is_known(const char *path) { return reader_for(path) != NULL; }

void surface_name(const char *path, char *name, size_t size) {
    static const char *const extensions[] = {"stl", "off", "obj", "ply", "gii", "asc", "surf"};
    snprintf(name, size, "%s", paths_file_name(path));
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (paths_has_extension(name, extensions[i])) *strrchr(name, '.') = '\0';
}

static tetmc_status check_count(int32_t count, const char *path, const char *things, tetmc_error *err) {
    if (count <= MAX_FACETS) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(path), "decimate it", "the surface has more than %d %s", MAX_FACETS,
                     things);
}

tetmc_status surface_add_node(SurfaceFile *file, Vector point, Location at, tetmc_error *err) {
    point = vector_scale(point, file->scale);
    TRY(check_point(point, at, err));
    /* Some programs give each triangle corners of its own. */
    TRY(check_count(file->soup.nodes.count / 3, file->path, "triangles' worth of vertices", err));
    return APPEND(file->soup.nodes, point, err);
}

/* Programs that write only quadrangles repeat a corner to make a triangle, as at the poles of a sphere. */
static void drop_repeated_corners(IndexList *corners, const Vector *nodes) {
    const int32_t given = corners->count;
    int32_t *items = corners->items, kept = 0;
    for (int32_t i = 0; i < given; i++) {
        const Vector side = vector_sub(nodes[items[i]], nodes[items[(i + 1) % given]]);
        if (corners->count > 3 && vector_length(side) == 0)
            corners->count--;
        else
            items[kept++] = items[i];
    }
}

tetmc_status surface_end_face(SurfaceFile *file, Location at, tetmc_error *err) {
    drop_repeated_corners(&file->corners, file->soup.nodes.items);
    TRY(triangulate_polygon(&file->soup, &file->corners, at, err));
    file->corners.count = 0;
    return check_count(file->soup.facets.count, file->path, "triangles", err);
}

tetmc_status surface_add_tables(SurfaceFile *file, NumberTable points, NumberTable triangles,
                                const SurfaceFrame *frame, tetmc_error *err) {
    const Location at = IN_FILE(file->path);
    for (const double *xyz = points.values; xyz < points.values + 3 * points.rows; xyz += 3) {
        const Vector given = vector(xyz[0], xyz[1], xyz[2]);
        Vector point = frame ? frame->origin : given;
        for (int k = 0; k < 3 && frame; k++) point = vector_step(point, frame->axes[k], xyz[k]);
        file->was_moved = file->was_moved || vector_length(vector_sub(point, given)) > 1e-3;
        TRY(surface_add_node(file, point, at, err));
    }
    for (size_t i = 0; i < 3 * triangles.rows; i++) {
        const double corner = triangles.values[i];
        if (!(corner >= 0 && corner < (double)points.rows) || corner != floor(corner))
            return BAD_INPUT(err, at, "count the vertices from 0",
                             "triangle %zu uses vertex %.10g, of only %zu", i / 3, corner, points.rows);
        TRY(APPEND(file->corners, (int32_t)corner, err));
        if (i % 3 == 2) TRY(surface_end_face(file, at, err));
    }
    return TETMC_OK;
}

static void close_file(SurfaceFile *file) {
    scanner_close(&file->scanner);
    plc_free(&file->soup);
    free(file->corners.items);
}

void surface_warn_if_moved(const char *path, const tetmc_log *log) {
    const FormatReader read = reader_for(path);
    SurfaceFile file = {.path = path, .scale = 1};
    if ((read == read_freesurfer || read == read_gifti) && read(&file, NULL) == TETMC_OK && file.was_moved)
        log_warn(log,
                 "%s: the surface is moved by its c_ras from FreeSurfer's coordinates to the scanner's, "
                 "where the scan "
                 "lies; other surfaces and optodes must be in those too",
                 path);
    close_file(&file);
}

typedef struct {
    SurfaceFile file;
    Plc welded;
    SegmentList edges;
} SurfaceReader;

/* Leaves out those whose corners were joined, and lists the edges of the others. */
static tetmc_status keep_true_triangles(SurfaceReader *reader, Plc *surface, tetmc_error *err) {
    Plc *welded = &reader->welded;
    surface->nodes = welded->nodes;
    welded->nodes = (VectorList){0};
    for (int32_t i = 0; i < welded->facets.count; i++) {
        const int32_t *corners = welded->corners.items + welded->polygons.items[i].first;
        if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0]) continue;
        TRY(plc_add_face(surface, corners, 3, welded->facets.items[i].origin, err));
        for (int k = 0; k < 3; k++)
            TRY(APPEND(reader->edges, segment_ascending(corners[k], corners[(k + 1) % 3]), err));
    }
    return TETMC_OK;
}

static tetmc_status check_closed(SegmentList *edges, const Plc *surface, Location at, tetmc_error *err) {
    if (!edges->count)
        return BAD_INPUT(err, at, "export it again with its faces", "the file holds no triangles");
    qsort(edges->items, edges->count, sizeof(Segment), segment_compare);
    int32_t open = 0;
    Vector example = {0};
    for (int32_t i = 0; i < edges->count; i++) {
        if (i + 1 < edges->count && segment_compare(&edges->items[i], &edges->items[i + 1]) == 0)
            i++;
        else if (!open++)
            example = surface->nodes.items[edges->items[i].from];
    }
    if (!open) return TETMC_OK;
    return BAD_INPUT(
        err, at, "close its holes in a surface editor such as MeshLab",
        "the surface is not closed: %d edges lack a second triangle, one of them at (%g, %g, %g)", open,
        example.x, example.y, example.z);
}

static tetmc_status read_closed(SurfaceReader *reader, const char *path, Plc *surface, tetmc_error *err) {
    const FormatReader read = reader_for(path);
    if (!read) TRY(conversion_refuse_if_known(path, CONVERT_TO_GEOMETRY, err));
    TRY((read ? read : read_stl)(&reader->file, err));
    TRY(check_count(reader->file.soup.facets.count, path, "triangles", err));
    TRY(plc_weld((const Plc *[]){&reader->file.soup}, 1, &reader->welded, err));
    TRY(keep_true_triangles(reader, surface, err));
    return check_closed(&reader->edges, surface, IN_FILE(path), err);
}

tetmc_status surface_read(const char *path, double scale, Plc *surface, tetmc_error *err) {
    SurfaceReader reader = {.file = {.path = path, .scale = scale}};
    const tetmc_status status = read_closed(&reader, path, surface, err);
    close_file(&reader.file);
    plc_free(&reader.welded);
    free(reader.edges.items);
    return status;
}
