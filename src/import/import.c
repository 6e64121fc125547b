/* Picks the reader and names the output. */
#include "import/import.h"

#include "import/mcml.h"
#include "import/mmc.h"
#include "import/timos.h"

#include "base/memory.h"
#include "base/quantity.h"
#include "base/text.h"

#include <string.h>
#include <unistd.h>

/* Files that users may take for a job. */
static const struct {
    const char *endings[8], *what, *remedy;
} others[] = {{{".mat"},
               "a MATLAB file",
               "save its cfg as a job with mcx2json(cfg, 'job') or mmc2json(cfg, 'job'); a mesh in it can be "
               "mesh.file"},
              {{".bjd", ".jdb", ".ubj"},
               "binary JData",
               "convert it with savejson('', loadbj(FILE), 'job.json') in MATLAB"},
              {{".tcl"},
               "a script, such as FullMonte runs",
               "have its TIMOSWriter save the .mesh, .opt and .source, and import those"},
              {{"_H.mci"},
               "the header of an mcxyz job",
               "mesh its voxels with `tetmc mesh NAME_T.bin --dimensions NX,NY,NZ --voxel MM`"},
              {{".mco", ".mc2", ".mch", ".jdat"}, "another program's result", "import the job that gave it"},
              {{".nii", ".nii.gz", ".hdr", ".jnii", ".bin", ".raw"},
               "a volume",
               "import the MCX job that names it, or mesh it with `tetmc mesh FILE`"},
              {{".stl", ".off", ".obj", ".ply", ".gii", ".poly", ".smesh"},
               "a surface",
               "mesh it with `tetmc mesh FILE`"},
              {{".snirf"}, "a SNIRF file", "name it as probe.file in a config"},
              {{".ini"}, "a config already", "run it with `tetmc FILE`"}};

static tetmc_status refuse_other_format(const char *path, tetmc_error *err) {
    for (size_t i = 0; i < COUNT_OF(others); i++)
        for (const char *const *ending = others[i].endings; *ending; ending++)
            if (volume_name_ends_in(path, *ending))
                return BAD_INPUT(err, IN_FILE(path), others[i].remedy, "this is %s, not a job to import",
                                 others[i].what);
    return BAD_INPUT(err, IN_FILE(path), "a mesh needs no import: name it as mesh.file in a config",
                     "this is no job of MMC or MCX (.json, .inp), MCML (.mci) or TIM-OS (.opt, .source)");
}

/* An .mci whose name ends in _H is mcxyz's only if its voxels lie beside it. */
static bool is_for_mcxyz(const char *path) {
    char voxels[PATH_MAX];
    if (!volume_name_ends_in(path, "_H.mci")) return false;
    snprintf(voxels, sizeof voxels, "%.*s_T.bin", (int)(strlen(path) - strlen("_H.mci")), path);
    return access(voxels, F_OK) == 0;
}

/* The config names the mesh by the stem's last part, so INI must be able to hold that. */
static bool suits_a_config(const char *stem) {
    const char *name = basename(stem);
    return *name && !strchr(name, '"') && text_is_printable(name) &&
           strlen(stem) < PATH_MAX - sizeof "-10000.node" - sizeof(JobTable){0}.name;
}

static tetmc_status take_lengths(const tetmc_import_files_options *options, Import *import,
                                 tetmc_error *err) {
    import->tet_size = options->tet_size;
    if (!(options->tet_size >= 0 && options->tet_size <= 1e9))
        return BAD_INPUT(err, NOWHERE, "give the edge of a tet in mm", "--size is %g", options->tet_size);
    if (!options->unit) return TETMC_OK;
    TRY(quantity_parse_unit((GivenValue){"--unit", options->unit, NOWHERE}, QUANTITY_LENGTH,
                            &import->mm_per_unit, err));
    if (import->mm_per_unit >= 1e-6 && import->mm_per_unit <= 1e6) return TETMC_OK;
    return BAD_INPUT(err, NOWHERE, "give a length from 1e-6 to 1e6 mm", "--unit is %g mm",
                     import->mm_per_unit);
}

tetmc_status import_job(const char *const *paths, int count, const tetmc_import_files_options *options,
                        const tetmc_log *log, tetmc_error *err) {
    const char *path = paths[0];
    TimosFiles timos;
    const bool is_timos = count > 1 || timos_kind(path) != TIMOS_KINDS;
    if (is_timos) {
        TRY(timos_find_files(paths, count, &timos, err));
        path = timos.paths[TIMOS_OPTICS];
    }
    const bool is_mcml = volume_name_ends_in(path, ".mci") && !is_for_mcxyz(path);
    const bool is_inp = volume_name_ends_in(path, ".inp");
    if (!is_timos && !is_mcml && !is_inp && !volume_name_ends_in(path, ".json"))
        return refuse_other_format(path, err);

    const char *name = basename(path);
    char default_stem[PATH_MAX];
    snprintf(default_stem, sizeof default_stem, "%.*s", (int)(strrchr(name, '.') - name), name);
    Import import = {path, options->output.stem ? options->output.stem : default_stem, &options->output,
                     .log = log};
    if (!suits_a_config(import.stem))
        return BAD_INPUT(err, IN_FILE(import.stem), "choose a plain one with -o, such as jobs/skin",
                         "a config cannot refer to a mesh of this name");
    TRY(take_lengths(options, &import, err));
    if ((is_mcml || is_timos) && import.tet_size > 0)
        return BAD_INPUT(err, IN_FILE(path), "leave out --size", "only an MCX job has voxels to mesh");
    if (is_mcml && options->unit)
        return BAD_INPUT(err, IN_FILE(path), "leave out --unit", "MCML's lengths are always in cm");
    if (is_timos) return timos_import(&import, &timos, err);
    return is_mcml  ? mcml_import(&import, err)
           : is_inp ? inp_import(&import, err)
                    : json_job_import(&import, err);
}
