/* A line that starts with * is a keyword with its parameters, one with ** a comment, and any other is data.
 */
#include "mesh/abaqus_deck.h"

#include "formats/number_stream.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FILES = 1000, MAX_NESTING = 8, KEYWORD_BYTES = 1024 };

typedef enum {
    DATA_IGNORED,
    DATA_NODES,
    DATA_TETS,
    DATA_SET,
    DATA_RANGES,
    DATA_INSTANCE,
    DATA_SYSTEM
} DataKind;

typedef struct {
    AbaqusDeck *deck;
    const char *path; /* Of the main file. */
    int files, depth;
    bool is_in_assembly;
    DataKind data;
    int32_t part, set, block, tet_nodes; /* `set` is -1 for elements that go into none. */
    char line[KEYWORD_BYTES];            /* The keyword's, without blanks but those in quotes. */
    Location at;
    tetmc_error *err;
} Reader;

/* ---- Keywords, names and sets ---- */

static void take_keyword_line(Reader *reader, Scanner *file) {
    reader->at = file->at;
    size_t length = 0;
    do {
        const Word line = scanner_take_line(file);
        bool is_quoted = false;
        for (size_t i = 0; i < line.length && length + 1 < KEYWORD_BYTES; i++) {
            is_quoted ^= line.text[i] == '"';
            if (line.text[i] != '"' && (is_quoted || !isspace((unsigned char)line.text[i])))
                reader->line[length++] = line.text[i];
        }
        /* Some programs end the line in a comma although data follows. */
    } while (reader->line[length - 1] == ',' && scanner_line_has_word(file) &&
             isalpha((unsigned char)*file->cursor) && file->cursor[strcspn(file->cursor, "=\n")] == '=');
    reader->line[length] = '\0';
}

static bool keyword_is(const Reader *reader, const char *keyword) {
    return word_is_any_case((Word){reader->line + 1, strcspn(reader->line + 1, ",")}, keyword);
}

/* Its text is null if it is absent. */
static Word parameter(const Reader *reader, const char *name) {
    for (const char *comma = strchr(reader->line, ','); comma; comma = strchr(comma + 1, ',')) {
        const Word key = {comma + 1, strcspn(comma + 1, ",=")};
        const char *value = key.text + key.length + (key.text[key.length] == '=');
        if (word_is_any_case(key, name)) return (Word){value, strcspn(value, ",")};
    }
    return (Word){0};
}

static tetmc_status past_limit(const Reader *reader, int limit, const char *things) {
    return BAD_INPUT(reader->err, reader->at, "export only the mesh", "the input has more than %d %s", limit,
                     things);
}

static tetmc_status find_name(Reader *reader, Word word, int32_t *index) {
    AbaqusDeck *deck = reader->deck;
    AbaqusName name;
    snprintf(name.text, sizeof name.text, "%.*s", (int)word.length, word.length ? word.text : "");
    for (*index = 0; *index < deck->names.count; ++*index)
        if (strcasecmp(deck->names.items[*index].text, name.text) == 0) return TETMC_OK;
    if (*index > ABAQUS_MAX_NAMES) return past_limit(reader, ABAQUS_MAX_NAMES, "names");
    return APPEND(deck->names, name, reader->err);
}

/* Adds an empty one if the present part has none of this name. */
static tetmc_status find_set(Reader *reader, Word word, int32_t *index) {
    AbaqusDeck *deck = reader->deck;
    AbaqusSet set = {.part = reader->part};
    TRY(find_name(reader, word, &set.name));
    for (*index = 0; *index < deck->sets.count; ++*index)
        if (deck->sets.items[*index].name == set.name && deck->sets.items[*index].part == set.part)
            return TETMC_OK;
    if (*index == ABAQUS_MAX_NAMES) return past_limit(reader, ABAQUS_MAX_NAMES, "sets");
    return APPEND(deck->sets, set, reader->err);
}

static tetmc_status add_member(const Reader *reader, AbaqusMember member) {
    AbaqusSet *set = &reader->deck->sets.items[reader->set];
    AbaqusMember *last = set->members.count ? &set->members.items[set->members.count - 1] : NULL;
    if (!last || last->step != 1 || member.step != 1 || last->last != member.first - 1)
        return APPEND(set->members, member, reader->err);
    last->last = member.last;
    return TETMC_OK;
}

/* ---- Lines of data ---- */

/* Steps over the comma after a field, and tells whether the next one is empty or left out. */
static bool next_field_is_blank(Scanner *file) {
    file->cursor += strspn(file->cursor, " \t");
    file->cursor += *file->cursor == ',';
    return file->cursor[strspn(file->cursor, " \t")] == ',' || !scanner_line_has_word(file);
}

/* A blank coordinate is 0. */
static tetmc_status read_node(const Reader *reader, Scanner *file, tetmc_error *err) {
    AbaqusNode node = {0};
    int64_t number = 0;
    TRY(scanner_integer(file, "the node's number", 0, INT32_MAX, &number, err));
    node.number = (int32_t)number;
    for (int k = 0; k < 3; k++)
        if (!next_field_is_blank(file)) TRY(scanner_real(file, "a coordinate", &node.position.axis[k], err));
    TRY(APPEND(reader->deck->parts.items[reader->part].nodes, node, err));
    return scanner_end_line(file, err);
}

static tetmc_status read_tet(const Reader *reader, Scanner *file, tetmc_error *err) {
    AbaqusTet tet = {.line = reader->depth ? 0 : (uint32_t)file->at.line, .groups[BY_BLOCK] = reader->block};
    int64_t number = 0;
    TRY(scanner_integer(file, "the element's number", 0, INT32_MAX, &number, err));
    tet.number = (int32_t)number;
    for (int k = 0; k < reader->tet_nodes; k++) {
        /* Only the nodes on the edges may go on in the next line. */
        TRY((k < 4 ? scanner_integer : scanner_next_integer)(file, "an element's node", 0, INT32_MAX, &number,
                                                             err));
        if (k < 4) tet.nodes[k] = (int32_t)number;
    }
    TRY(APPEND(reader->deck->parts.items[reader->part].tets, tet, err));
    if (reader->set >= 0) TRY(add_member(reader, (AbaqusMember){tet.number, tet.number, 1}));
    return scanner_end_line(file, err);
}

static tetmc_status read_members(Reader *reader, Scanner *file, tetmc_error *err) {
    while (scanner_line_has_word(file)) {
        int64_t first = 0, last = 0, step = 1;
        if (reader->data == DATA_SET && !isdigit((unsigned char)*file->cursor)) {
            const bool is_quoted = *file->cursor == '"';
            const Word name =
                is_quoted ? (Word){file->cursor + 1, strcspn(file->cursor + 1, "\"\n")} : scanner_word(file);
            if (is_quoted) file->cursor = name.text + name.length + (name.text[name.length] == '"');
            AbaqusMember member = {0};
            TRY(find_set(reader, name, &member.first));
            TRY(add_member(reader, member));
            continue;
        }
        TRY(scanner_integer(file, "an element's number", 0, INT32_MAX, &first, err));
        last = first;
        if (reader->data == DATA_RANGES) {
            TRY(scanner_integer(file, "the last element", first, INT32_MAX, &last, err));
            TRY(scanner_optional_integer(file, "the step", 1, INT32_MAX, &step, err));
        }
        TRY(add_member(reader, (AbaqusMember){(int32_t)first, (int32_t)last, (int32_t)step}));
    }
    return TETMC_OK;
}

static tetmc_status read_placement(const Reader *reader, Scanner *file, tetmc_error *err) {
    AbaqusInstance *instance = &reader->deck->instances.items[reader->deck->instances.count - 1];
    const bool is_shift = instance->lines_read++ == 0;
    for (int k = 0; k < (is_shift ? 3 : 7); k++)
        TRY(scanner_real(file, "the instance's placement", &(is_shift ? instance->shift : instance->turn)[k],
                         err));
    return scanner_end_line(file, err);
}

static tetmc_status refuse_keyword(const Reader *reader) {
    return BAD_INPUT(reader->err, reader->at, "import the input into Abaqus/CAE, and write it again",
                     "%s makes or moves nodes or elements in a way that is not read",
                     word_shown((Word){reader->line, strlen(reader->line)}).text);
}

static tetmc_status read_data(Reader *reader, Scanner *file, tetmc_error *err) {
    if (reader->data == DATA_NODES) return read_node(reader, file, err);
    if (reader->data == DATA_TETS) return read_tet(reader, file, err);
    if (reader->data == DATA_INSTANCE) return read_placement(reader, file, err);
    if (reader->data == DATA_SYSTEM) return refuse_keyword(reader);
    if (reader->data != DATA_IGNORED) TRY(read_members(reader, file, err));
    scanner_skip_line(file);
    return TETMC_OK;
}

/* ---- What each keyword starts ---- */

static bool starts_with(Word word, const char *start) {
    return word.length >= strlen(start) && strncasecmp(word.text, start, strlen(start)) == 0;
}

/* The nodes of a tet such as C3D4 or DC3D10; 0 for an element without volume; -1 for any other. */
static int nodes_of_type(Word type) {
    static const char *const solids[] = {"C3D", "DC3D", "AC3D", "EMC3D", "FC3D", "Q3D"};
    static const char *const others[] = {
        "S3", "S4", "S6",  "S8",   "S9", "STRI", "SFM",  "SPRING", "CP",  "CAX",  "T2D",     "T3D",   "B2",
        "B3", "R",  "M3D", "MASS", "DS", "DC1D", "DC2D", "AC2D",   "F3D", "CONN", "DASHPOT", "DCOUP", "PIPE"};
    for (size_t i = 0; i < COUNT_OF(solids); i++) {
        const long nodes = starts_with(type, solids[i]) ? strtol(type.text + strlen(solids[i]), NULL, 10) : 0;
        if (nodes == 4 || nodes == 10) return (int)nodes;
    }
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (starts_with(type, others[i])) return 0;
    return -1;
}

static tetmc_status start_elements(Reader *reader) {
    const Word type = parameter(reader, "TYPE"), set = parameter(reader, "ELSET");
    reader->tet_nodes = nodes_of_type(type);
    if (reader->tet_nodes < 0)
        return draft_refuse_solid(reader->at, type.length ? word_shown(type).text : "no TYPE", reader->err);
    if (!reader->tet_nodes) return TETMC_OK;
    reader->data = DATA_TETS;
    reader->set = -1;
    if (set.length) TRY(find_set(reader, set, &reader->set));
    const AbaqusDeck *deck = reader->deck;
    reader->block = set.length ? deck->sets.items[reader->set].name : deck->parts.items[reader->part].name;
    return TETMC_OK;
}

static tetmc_status start_part(Reader *reader, Word name) {
    AbaqusDeck *deck = reader->deck;
    AbaqusPart part = {0};
    if (deck->parts.count > ABAQUS_MAX_PARTS) return past_limit(reader, ABAQUS_MAX_PARTS, "parts");
    TRY(find_name(reader, name, &part.name));
    reader->part = deck->parts.count;
    return APPEND(deck->parts, part, reader->err);
}

/* An instance of a part without a mesh has its own, and so becomes a part. */
static tetmc_status start_instance(Reader *reader) {
    AbaqusDeck *deck = reader->deck;
    int32_t name = 0;
    if (deck->instances.count > ABAQUS_MAX_PARTS) return past_limit(reader, ABAQUS_MAX_PARTS, "instances");
    TRY(find_name(reader, parameter(reader, "PART"), &name));
    reader->part = 1;
    while (reader->part < deck->parts.count && deck->parts.items[reader->part].name != name) reader->part++;
    if (reader->part == deck->parts.count)
        return BAD_INPUT(reader->err, reader->at, "define the part before it",
                         "the instance's part is unknown");
    if (!deck->parts.items[reader->part].nodes.count) TRY(start_part(reader, parameter(reader, "PART")));
    reader->data = DATA_INSTANCE;
    return APPEND(deck->instances, ((AbaqusInstance){.part = reader->part}), reader->err);
}

static tetmc_status start_keyword(Reader *reader) {
    static const char *const generators[] = {"NGEN", "NFILL", "NCOPY", "NMAP", "ELGEN", "ELCOPY"};
    reader->data = keyword_is(reader, "SYSTEM") ? DATA_SYSTEM : DATA_IGNORED;
    for (size_t i = 0; i < COUNT_OF(generators); i++)
        if (keyword_is(reader, generators[i])) return refuse_keyword(reader);
    if (keyword_is(reader, "ELEMENT")) return start_elements(reader);
    if (keyword_is(reader, "PART")) return start_part(reader, parameter(reader, "NAME"));
    if (keyword_is(reader, "INSTANCE")) return start_instance(reader);
    if (keyword_is(reader, "ENDPART") || keyword_is(reader, "ENDINSTANCE")) reader->part = 0;
    if (keyword_is(reader, "ASSEMBLY") || keyword_is(reader, "ENDASSEMBLY"))
        reader->is_in_assembly = keyword_is(reader, "ASSEMBLY");
    if (keyword_is(reader, "NODE")) {
        const Word system = parameter(reader, "SYSTEM");
        if (system.length && !word_is_any_case(system, "R")) return refuse_keyword(reader);
        reader->data = DATA_NODES;
    }
    /* An assembly's sets serve loads and output. */
    const bool is_set = keyword_is(reader, "ELSET") && !parameter(reader, "INSTANCE").text;
    if (!is_set && !keyword_is(reader, "SOLIDSECTION")) return TETMC_OK;
    TRY(find_set(reader, parameter(reader, "ELSET"), &reader->set));
    AbaqusSet *set = &reader->deck->sets.items[reader->set];
    if (!is_set) return find_name(reader, parameter(reader, "MATERIAL"), &set->material);
    set->is_listed = !parameter(reader, "INTERNAL").text;
    reader->data = parameter(reader, "GENERATE").text ? DATA_RANGES : DATA_SET;
    return TETMC_OK;
}

/* ---- Files ---- */

static tetmc_status read_file(Reader *reader, const char *path);

// NOLINTNEXTLINE(misc-no-recursion): MAX_NESTING bounds it.
static tetmc_status include_file(Reader *reader, Word name) {
    if (++reader->files > MAX_FILES) return past_limit(reader, MAX_FILES, "included files");
    if (reader->depth == MAX_NESTING) return past_limit(reader, MAX_NESTING, "levels of included files");
    char path[PATH_MAX + KEYWORD_BYTES];
    const int folder = *name.text == '/' ? 0 : (int)(basename(reader->path) - reader->path);
    snprintf(path, sizeof path, "%.*s%.*s", folder, reader->path, (int)name.length, name.text);
    const Location at = reader->at;
    if (access(path, F_OK) != 0)
        return BAD_INPUT(reader->err, at, "put it beside the main file", "the included file `%s` is missing",
                         word_shown(name).text);
    reader->depth++;
    const tetmc_status status = read_file(reader, path);
    reader->depth--;
    reader->at = at;
    return status;
}

// NOLINTNEXTLINE(misc-no-recursion)
static tetmc_status read_lines(Reader *reader, Scanner *file) {
    while (scanner_seek_word(file)) {
        if (*file->cursor != '*') {
            TRY(read_data(reader, file, reader->err));
        } else if (file->cursor[1] == '*') {
            scanner_skip_line(file);
        } else {
            take_keyword_line(reader, file);
            /* An included file may go on with the data of the keyword before it. */
            const bool is_include = keyword_is(reader, "INCLUDE");
            if (!is_include) TRY(start_keyword(reader));
            const Word input = parameter(reader, "INPUT");
            if (input.length && (is_include || reader->data != DATA_IGNORED))
                TRY(include_file(reader, input));
        }
    }
    return TETMC_OK;
}

// NOLINTNEXTLINE(misc-no-recursion)
static tetmc_status read_file(Reader *reader, const char *path) {
    Scanner file;
    tetmc_status status = scanner_open(&file, path, reader->err);
    if (status == TETMC_OK) status = read_lines(reader, &file);
    scanner_close(&file);
    return status;
}

tetmc_status abaqus_read_deck(const char *path, AbaqusDeck *deck, tetmc_error *err) {
    Reader reader = {.deck = deck, .path = path, .err = err};
    TRY(start_part(&reader, (Word){0}));
    TRY(APPEND(deck->instances, (AbaqusInstance){0}, err));
    TRY(read_file(&reader, path));
    if (!reader.part && !reader.is_in_assembly) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(path), EXPORT_AGAIN, "the file ends early, before *End %s",
                     reader.is_in_assembly ? "Assembly" : "Part");
}

void abaqus_free_deck(AbaqusDeck *deck) {
    for (int32_t i = 0; i < deck->parts.count; i++) {
        free(deck->parts.items[i].nodes.items);
        free(deck->parts.items[i].tets.items);
    }
    for (int32_t i = 0; i < deck->sets.count; i++) free(deck->sets.items[i].members.items);
    free(deck->names.items);
    free(deck->parts.items);
    free(deck->sets.items);
    free(deck->instances.items);
}
