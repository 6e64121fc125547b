#include "formats/optodes.h"

#include "base/text.h"
#include "formats/h5.h"
#include "formats/volume.h"

#include <ctype.h>
#include <string.h>

/* As far as a config's `position` may be. */
#define FARTHEST_MM 1e12

tetmc_status optodes_add(Optodes *optodes, OptodeKind kind, const char *name, Vector position, Location at,
                         tetmc_error *err) {
    const int index = optodes->counts[kind];
    if (index == MAX_OPTODES)
        return BAD_INPUT(err, at, "split it into several", "the probe has more than %d %ss", MAX_OPTODES,
                         optode_word(kind));
    if (strlen(name) >= OPTODE_NAME_SIZE || !text_is_printable(name))
        return BAD_INPUT(err, at, "use up to 63 letters and digits, and save the file as UTF-8",
                         "%s %d has a name that is too long, or is not plain text", optode_word(kind),
                         index + 1);
    Optode optode = {.position = position, .line = at.line};
    if (*name)
        snprintf(optode.name, sizeof optode.name, "%s", name);
    else
        snprintf(optode.name, sizeof optode.name, "%c%d", "SD"[kind], index + 1);
    for (char *c = optode.name; *c; c++)
        if ((unsigned char)*c < 128 && !isalnum((unsigned char)*c) && *c != '-') *c = '_';
    if (!(vector_length(position) <= FARTHEST_MM))
        return BAD_INPUT(err, at, "give it one, or take it out", "%s `%s` has no finite position",
                         optode_word(kind), optode.name);
    for (int i = 0; i < index; i++)
        if (strcasecmp(optodes->of_kind[kind][i].name, optode.name) == 0)
            return BAD_INPUT(err, at, "give each its own name", "two %ss are named `%s`", optode_word(kind),
                             optode.name);
    optodes->of_kind[kind][optodes->counts[kind]++] = optode;
    return TETMC_OK;
}

tetmc_status optodes_read(const char *path, double mm_per_unit, const tetmc_log *log, Optodes *optodes,
                          tetmc_error *err) {
    const bool is_snirf = volume_name_ends_in(path, ".snirf") || h5_can_open(path);
    TRY((is_snirf ? optodes_read_snirf : optodes_read_table)(path, mm_per_unit, log, optodes, err));
    for (OptodeKind kind = 0; kind < OPTODE_KINDS; kind++)
        if (!optodes->counts[kind])
            return BAD_INPUT(err, IN_FILE(path), "list at least one source and one detector",
                             "the probe has no %s", optode_word(kind));
    return TETMC_OK;
}
