/* Tells the format, and the files that belong together, from the name that the user gave. Formats that share
 * an extension differ in their first word. */
#include "mesh/readers.h"

#include "base/memory.h"
#include "formats/conversions.h"
#include "formats/h5.h"
#include "formats/mat_file.h"
#include "formats/scanner.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool ends_with(const char *path, const char *suffix) {
    const int stem_length = (int)strlen(path) - (int)strlen(suffix);
    return stem_length >= 0 && strcasecmp(path + stem_length, suffix) == 0;
}

static bool exists_with(const char *stem, const char *suffix) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s", stem, suffix);
    return access(path, F_OK) == 0;
}

/* TetGen and NIRFAST both name their nodes STEM.node. Their tets are in STEM.ele and STEM.elem. */
static tetmc_status read_stem(MeshDraft *draft, const char *path, int length, const tetmc_log *log,
                              tetmc_error *err) {
    char stem[PATH_MAX - sizeof ".region"], node_path[PATH_MAX], region_path[PATH_MAX];
    snprintf(stem, sizeof stem, "%.*s", length, path);
    const bool is_nirfast =
        ends_with(path + length, ".elem") ||
        (!ends_with(path + length, ".ele") && !exists_with(stem, ".ele") && exists_with(stem, ".elem"));
    snprintf(node_path, sizeof node_path, "%s.node", stem);
    snprintf(region_path, sizeof region_path, "%s.region", stem);
    snprintf(draft->path, sizeof draft->path, is_nirfast ? "%s.elem" : "%s.ele", stem);
    return is_nirfast ? read_nirfast(draft, node_path, region_path, log, err)
                      : read_tetgen(draft, node_path, log, err);
}

static tetmc_status read_mmc_pair(MeshDraft *draft, const char *path, const char *name, tetmc_error *err) {
    char node_path[PATH_MAX];
    const int folder = (int)(name - path);
    const char *ending = strchr(name, '_');
    snprintf(node_path, sizeof node_path, "%.*snode%s", folder, path, ending);
    snprintf(draft->path, sizeof draft->path, "%.*selem%s", folder, path, ending);
    TRY(read_mmc(draft, node_path, err));
    return draft_drop_air(draft, err);
}

static tetmc_status refuse_unknown(const char *path, tetmc_error *err) {
    if (access(path, F_OK) == 0)
        return BAD_INPUT(
            err, IN_FILE(path),
            "give .node or .ele, .msh, .vtu, .vtk, .inp, .mesh, .meshb, .jmsh, .mat, NIRFAST's .elem, "
            "MMC's node_*.dat or a result's .hdf; `tetmc mesh` makes a mesh from surfaces, shapes or "
            "a scan",
            "the name is not that of a tetrahedral mesh");
    return BAD_INPUT(err, IN_FILE(path),
                     exists_with(path, ".1.ele") ? "add .1 to the name, as TetGen did" : "check the path",
                     "there is no such mesh file, and no .node and .ele with this stem");
}

static ShownWord first_word(const char *path) {
    char start[4096];
    Scanner text = scanner_peek(path, start, sizeof start);
    scanner_seek_word(&text);
    return word_shown(scanner_word(&text));
}

static tetmc_status read_msh(MeshDraft *draft, const tetmc_log *log, tetmc_error *err) {
    const ShownWord word = first_word(draft->path);
    if (*word.text == '(') return conversion_refuse(draft->path, "an ANSYS Fluent mesh", "ansys", err);
    if (*word.text == '*') return read_abaqus(draft, log, err); /* As CalculiX names its meshes. */
    return strcmp(word.text, "MeshData") == 0 ? read_toast(draft, log, err) : read_gmsh(draft, log, err);
}

/* Files in XML are sometimes named .vtk. */
static tetmc_status read_vtk(MeshDraft *draft, const tetmc_log *log, tetmc_error *err) {
    return (*first_word(draft->path).text == '<' ? read_vtu : read_legacy_vtk)(draft, log, err);
}

static tetmc_status read_dot_mesh(MeshDraft *draft, const tetmc_log *log, tetmc_error *err) {
    const ShownWord word = first_word(draft->path);
    if (strcmp(word.text, "MFEM") == 0)
        return BAD_INPUT(err, IN_FILE(draft->path), "save it from MFEM with Mesh::PrintVTK",
                         "this is a mesh in MFEM's own format");
    if (isalpha((unsigned char)*word.text)) return read_medit(draft, log, err);
    TRY(read_timos(draft, err));
    return draft_drop_air(draft, err);
}

/* An input of MMC or MCX starts with its number of photons, and AVS's with five counts. */
static tetmc_status read_inp(MeshDraft *draft, const tetmc_log *log, tetmc_error *err) {
    if (!isdigit((unsigned char)*first_word(draft->path).text)) return read_abaqus(draft, log, err);
    char start[4096];
    if (scanner_count_columns(scanner_peek(draft->path, start, sizeof start)) == 5)
        return conversion_refuse(draft->path, "an AVS UCD mesh", "avsucd", err);
    return BAD_INPUT(err, IN_FILE(draft->path), "convert the job with `tetmc import`",
                     "this is an input of MMC or MCX, not an Abaqus mesh");
}

static const struct {
    const char *ending;
    tetmc_status (*read)(MeshDraft *draft, const tetmc_log *log, tetmc_error *err);
} single_files[] = {{".msh", read_msh},       {".msh2", read_gmsh},   {".msh4", read_gmsh},
                    {".mesh", read_dot_mesh}, {".meshb", read_medit}, {".vtu", read_vtu},
                    {".vtk", read_vtk},       {".inp", read_inp},     {".jmsh", read_jmesh},
                    {".jmesh", read_jmesh},   {".json", read_jmesh}};

static tetmc_status read_by_name(MeshDraft *draft, const char *path, const tetmc_log *log, tetmc_error *err) {
    if (strlen(path) + sizeof ".1.region" > sizeof draft->path)
        return BAD_INPUT(err, NOWHERE, "move the mesh or link to it", "the mesh's path is too long");
    snprintf(draft->path, sizeof draft->path, "%s", path);
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;

    if (ends_with(path, ".node") || ends_with(path, ".ele") ||
        (ends_with(path, ".elem") && exists_with(path, "")))
        return read_stem(draft, path, (int)(strrchr(path, '.') - path), log, err);
    if (exists_with(path, "")) {
        for (size_t i = 0; i < COUNT_OF(single_files); i++)
            if (ends_with(path, single_files[i].ending)) return single_files[i].read(draft, log, err);
        if (ends_with(path, ".hdf") || ends_with(path, ".h5") || ends_with(path, ".vtkhdf"))
            return read_result(draft, err);
        if (ends_with(path, ".dat") && (strncmp(name, "node_", 5) == 0 || strncmp(name, "elem_", 5) == 0))
            return read_mmc_pair(draft, path, name, err);
    }
    if (exists_with(path, ".node") || exists_with(path, ".ele"))
        return read_stem(draft, path, (int)strlen(path), log, err);
    if (mat_is_named(path)) return read_matlab(draft, path, log, err);
    /* A result may have any name, as a checkpoint does. But some formats of meshes are HDF5 too. */
    if (exists_with(path, "")) TRY(conversion_refuse_if_known(path, CONVERT_TO_MESH, err));
    return h5_can_open(path) ? read_result(draft, err) : refuse_unknown(path, err);
}

tetmc_status draft_read(MeshDraft *draft, const char *path, MeshOptions options, const tetmc_log *log,
                        tetmc_error *err) {
    draft->wanted_labels = options.labels;
    TRY(read_by_name(draft, path, log, err));
    if (!draft->wanted_labels || draft->has_wanted_labels) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(draft->path), "leave mesh.labels out",
                     "mesh.labels is `%.80s`, but this %s mesh has no labels to choose from", options.labels,
                     draft->format);
}
