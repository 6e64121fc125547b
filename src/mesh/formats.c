/* Tells the format, and the files that belong together, from the name that the user gave. */
#include "mesh/readers.h"

#include "formats/h5.h"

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
        return BAD_INPUT(err, IN_FILE(path),
                         "give TetGen's .node or .ele, Gmsh's .msh, MMC's node_*.dat, NIRFAST's .elem, a "
                         "TIM-OS .mesh or a "
                         "result's .hdf; `tetmc mesh` makes a mesh from surfaces, shapes or a scan",
                         "the name is not that of a tetrahedral mesh");
    return BAD_INPUT(err, IN_FILE(path),
                     exists_with(path, ".1.ele") ? "add .1 to the name, as TetGen did" : "check the path",
                     "there is no such mesh file, and no .node and .ele with this stem");
}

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
        if (ends_with(path, ".msh") || ends_with(path, ".msh2") || ends_with(path, ".msh4"))
            return read_gmsh(draft, log, err);
        if (ends_with(path, ".hdf") || ends_with(path, ".h5") || ends_with(path, ".vtkhdf"))
            return read_result(draft, err);
        if (ends_with(path, ".mesh")) {
            TRY(read_timos(draft, err));
            return draft_drop_air(draft, err);
        }
        if (ends_with(path, ".dat") && (strncmp(name, "node_", 5) == 0 || strncmp(name, "elem_", 5) == 0))
            return read_mmc_pair(draft, path, name, err);
    }
    if (exists_with(path, ".node") || exists_with(path, ".ele"))
        return read_stem(draft, path, (int)strlen(path), log, err);
    /* A result may have any name, as a checkpoint does. */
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
