#include "study/identity.h"

#include "base/text.h"
#include "config/section.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

/* Input files count by their contents, so that a folder may move and an edited table of angles is noticed. */
static uLong add_file(uLong checksum, const char *path) {
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!file) return checksum;
    unsigned char block[16384];
    for (size_t size = 0; (size = fread(block, 1, sizeof block, file));)
        checksum = crc32_z(checksum, block, size);
    fclose(file);
    return checksum;
}

static bool describe_section(json_t *identity, const Section *section) {
    const SectionSpec *spec = section_spec(section->origins->kind);
    for (int i = 0; i < spec->option_count; i++) {
        const Option *option = &spec->options[i];
        if (!(section->origins->valued & OPTION_BIT(i)) || strcmp(option->key, "checkpoint") == 0) continue;
        char name[sizeof(SectionTitle) + 40], value[1024] = "";
        snprintf(name, sizeof name, "`%s.%s`", section_title(section).text, option->key);
        FILE *stream = fmemopen(value, sizeof value, "w");
        if (!stream) return false;
        if (option->kind == KIND_PATH)
            fprintf(stream, "a file with checksum %08lx",
                    add_file(0, *(const Value_PATH *)option_field(option, section)));
        else
            option_print(option, option_field(option, section), stream);
        fclose(stream);
        if (json_object_set_new(identity, name, json_string(text_is_printable(value) ? value : "")) != 0)
            return false;
    }
    return true;
}

static bool describe_column(json_t *identity, const Axis *axis, size_t axis_number, size_t column) {
    const Option *option = axis_option(&axis->columns[column]);
    const char *title = axis->columns[column].title;
    uLong checksum = crc32_z(0, (const Bytef *)title, strlen(title));
    for (size_t i = column; i < axis->cell_count; i += axis->column_count) {
        const AxisCell *cell = &axis->cells[i];
        checksum = crc32_z(checksum, (const Bytef *)cell->shown, strlen(cell->shown) + 1);
        if (option && option->kind == KIND_PATH) checksum = add_file(checksum, cell->statement->text);
    }
    char name[400];
    if (option)
        snprintf(name, sizeof name, "the list for `%s`", title);
    else
        snprintf(name, sizeof name, "the list of labels in column %zu of axis %zu", column + 1, axis_number);
    return json_object_set_new(identity, name,
                               json_sprintf("%zu values with checksum %08lx on axis %zu", axis_length(axis),
                                            checksum, axis_number)) == 0;
}

json_t *identity_create(const tetmc_sweep *sweep, const Settings *first, uint64_t mesh_digest,
                        bool with_files) {
    json_t *identity = json_pack("{ss so ss}", "the version of tetmc", TETMC_VERSION_TEXT, "the mesh",
                                 json_sprintf("one with checksum %016" PRIx64, mesh_digest),
                                 "the writing of result files", with_files ? "on" : "off");
    bool whole = identity != NULL;
    for (size_t axis = 0; axis < sweep->axis_count; axis++)
        for (size_t i = 0; i < sweep->axes[axis].column_count; i++)
            whole = whole && describe_column(identity, &sweep->axes[axis], axis + 1, i);
    for (SectionKind kind = 0; kind < SECTION_KINDS; kind++)
        for (int i = 0; i < settings_section_count(first, kind) && kind != SECTION_mesh; i++)
            whole = whole && describe_section(identity, settings_section(first, kind, i));
    /* Their order decides which photons are whose. */
    for (int i = 0; i < first->source_count; i++) {
        char name[32];
        snprintf(name, sizeof name, "source number %d", i + 1);
        whole =
            whole && json_object_set_new(identity, name, json_string(first->sources[i].section.name)) == 0;
    }
    if (whole) return identity;
    json_decref(identity);
    return NULL;
}

bool identity_difference(const json_t *before, const json_t *now, char *text, size_t size) {
    const json_t *sides[] = {now, before};
    for (int side = 0; side < 2; side++) {
        const char *name = NULL;
        json_t *value = NULL;
        json_object_foreach((json_t *)sides[side], name, value) {
            /* A journal outlasts the release that wrote it. */
            if (strcmp(name, "the version of tetmc") == 0 ||
                json_equal(value, json_object_get(sides[!side], name)))
                continue;
            const char *was = json_string_value(json_object_get(before, name));
            const char *is = json_string_value(json_object_get(now, name));
            snprintf(text, size, "%s was %s, and is now %s", name, was ? was : "not given",
                     is ? is : "not given");
            return true;
        }
    }
    return false;
}
