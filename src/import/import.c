/* Picks the reader and names the output. */
#include "import/import.h"

#include "import/mcml.h"
#include "import/mmc.h"

#include "base/memory.h"
#include "base/text.h"

#include <limits.h>
#include <string.h>

/* The config names the mesh by the stem's last part, so INI must be able to hold that. */
static bool suits_a_config(const char *stem) {
    const char *name = basename(stem);
    return *name && !strchr(name, '"') && text_is_printable(name) &&
           strlen(stem) < PATH_MAX - sizeof "-10000.node";
}

tetmc_status import_job(const char *path, const tetmc_import_options *options, const tetmc_log *log,
                        tetmc_error *err) {
    const char *name = basename(path), *extension = strrchr(name, '.');
    const bool is_mcml = extension && strcasecmp(extension, ".mci") == 0;
    if (!is_mcml && (!extension || strcasecmp(extension, ".json") != 0))
        return BAD_INPUT(err, IN_FILE(path), "a mesh needs no import: name it as mesh.file in a config",
                         "this is neither an MMC job (.json) nor an MCML input (.mci)");

    char default_stem[PATH_MAX];
    snprintf(default_stem, sizeof default_stem, "%.*s", (int)(extension - name), name);
    const Import import = {path, options->stem ? options->stem : default_stem, options, .log = log};
    if (!suits_a_config(import.stem))
        return BAD_INPUT(err, IN_FILE(import.stem), "choose a plain one with -o, such as jobs/skin",
                         "a config cannot refer to a mesh of this name");
    return is_mcml ? mcml_import(&import, err) : mmc_import(&import, err);
}
