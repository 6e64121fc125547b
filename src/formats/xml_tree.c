#include "formats/xml_tree.h"

#include "base/memory.h"
#include "formats/number_stream.h"

#include <expat.h>
#include <string.h>

typedef struct {
    XML_Parser parser;
    XmlTree *tree;
    const char *last_tag;
    XmlElement *open;
    int depth, count;
    bool has_stopped; /* Expat may still call a handler after that. */
    tetmc_status status;
    tetmc_error *err;
} Builder;

static Location place(const Builder *builder) {
    return (Location){builder->tree->file.at.file, (long)XML_GetCurrentLineNumber(builder->parser)};
}

static void stop(Builder *builder, tetmc_status status) {
    builder->status = status;
    builder->has_stopped = true;
    XML_StopParser(builder->parser, XML_FALSE);
}

static tetmc_status add_element(Builder *builder, const char *name, const char **attributes) {
    tetmc_error *err = builder->err;
    if (++builder->depth > XML_MAX_DEPTH || ++builder->count > XML_MAX_ELEMENTS)
        return BAD_INPUT(err, place(builder), EXPORT_AGAIN,
                         "the XML has more than %d elements, or more than %d levels", XML_MAX_ELEMENTS,
                         XML_MAX_DEPTH);
    XmlElement *element = NULL, *parent = builder->open;
    TRY(ALLOCATE(element, 1, err));
    *element = (XmlElement){.name = strdup(name), .at = place(builder), .parent = parent};
    *(!parent              ? &builder->tree->root
      : parent->last_child ? &parent->last_child->next
                           : &parent->first_child) = element;
    if (parent) parent->last_child = element;
    builder->open = element;
    size_t count = 0;
    while (attributes[count]) count++;
    TRY(ALLOCATE(element->attributes, count + 1, err));
    for (size_t i = 0; i < count; i++) {
        element->attributes[i] = strdup(attributes[i]);
        if (!element->attributes[i]) return OUT_OF_MEMORY(err);
    }
    return element->name ? TETMC_OK : OUT_OF_MEMORY(err);
}

static void on_start(void *user, const char *name, const char **attributes) {
    Builder *builder = user;
    if (builder->has_stopped) return;
    const tetmc_status status = add_element(builder, name, attributes);
    const bool is_last = builder->last_tag && strcmp(name, builder->last_tag) == 0;
    if (is_last)
        builder->tree->rest = builder->tree->file.cursor + XML_GetCurrentByteIndex(builder->parser) +
                              XML_GetCurrentByteCount(builder->parser);
    if (is_last || status != TETMC_OK) stop(builder, status);
}

static void on_end(void *user, const char *name) {
    (void)name;
    Builder *builder = user;
    if (builder->has_stopped) return;
    builder->open = builder->open->parent;
    builder->depth--;
}

static void on_text(void *user, const char *text, int length) {
    Builder *builder = user;
    if (builder->has_stopped) return;
    XmlElement *element = builder->open;
    const size_t needed = element->length + (size_t)length + 1;
    if (needed > element->capacity) {
        if (!memory_resize((void *)&element->text, 2 * needed, 1)) {
            stop(builder, OUT_OF_MEMORY(builder->err));
            return;
        }
        element->capacity = 2 * needed;
    }
    memcpy(element->text + element->length, text, (size_t)length);
    element->length += (size_t)length;
    element->text[element->length] = '\0';
}

/* Entities could make a small file expand, and no writer of meshes uses them. */
static void on_doctype(void *user, const char *name, const char *system, const char *public, int has_subset) {
    (void)name, (void)system, (void)public;
    Builder *builder = user;
    if (has_subset)
        stop(builder, BAD_INPUT(builder->err, place(builder), "remove them from its DOCTYPE",
                                "the XML has declarations of its own"));
}

static tetmc_status parse(Builder *builder) {
    enum { CHUNK = 1 << 20 };
    XML_SetUserData(builder->parser, builder);
    XML_SetElementHandler(builder->parser, on_start, on_end);
    XML_SetCharacterDataHandler(builder->parser, on_text);
    XML_SetStartDoctypeDeclHandler(builder->parser, on_doctype);
    const Scanner *file = &builder->tree->file;
    for (const char *from = file->cursor;; from += CHUNK) {
        const bool is_last = file->end - from <= CHUNK;
        const int length = is_last ? (int)(file->end - from) : CHUNK;
        const bool is_sound = XML_Parse(builder->parser, from, length, is_last) == XML_STATUS_OK;
        if (builder->has_stopped || (is_sound && is_last)) return builder->status;
        if (!is_sound)
            return BAD_INPUT(builder->err, place(builder), EXPORT_AGAIN,
                             "the XML is damaged or cut short: %s",
                             XML_ErrorString(XML_GetErrorCode(builder->parser)));
    }
}

tetmc_status xml_open(XmlTree *tree, const char *path, const char *last_tag, tetmc_error *err) {
    *tree = (XmlTree){0};
    TRY(scanner_open(&tree->file, path, err));
    TRY(numbers_require_memory(2.0 * (double)scanner_bytes_left(&tree->file), IN_FILE(path), err));
    Builder builder = {.parser = XML_ParserCreate(NULL), .tree = tree, .last_tag = last_tag, .err = err};
    if (!builder.parser) return OUT_OF_MEMORY(err);
    const tetmc_status status = parse(&builder);
    XML_ParserFree(builder.parser);
    return status;
}

void xml_close(XmlTree *tree) {
    for (XmlElement *element = tree->root; element;) {
        XmlElement *child = element->first_child;
        if (child) {
            element->first_child = child->next;
            element = child;
            continue;
        }
        XmlElement *parent = element->parent;
        for (char **text = element->attributes; text && *text; text++) free(*text);
        free((void *)element->attributes);
        free(element->name);
        free(element->text);
        free(element);
        element = parent;
    }
    scanner_close(&tree->file);
    *tree = (XmlTree){0};
}

static const XmlElement *first_named(const XmlElement *element, const char *name) {
    while (element && strcmp(element->name, name) != 0) element = element->next;
    return element;
}

const XmlElement *xml_child(const XmlElement *element, const char *name) {
    return element ? first_named(element->first_child, name) : NULL;
}

const XmlElement *xml_next(const XmlElement *element) {
    return element ? first_named(element->next, element->name) : NULL;
}

const char *xml_attribute(const XmlElement *element, const char *name) {
    for (char *const *pair = element ? element->attributes : NULL; pair && *pair; pair += 2)
        if (strcmp(pair[0], name) == 0) return pair[1];
    return "";
}

const char *xml_text(const XmlElement *element) { return element && element->text ? element->text : ""; }

bool xml_attribute_is(const XmlElement *element, const char *name, const char *value) {
    return strcmp(xml_attribute(element, name), value) == 0;
}

tetmc_status xml_count(const XmlElement *element, const char *name, int64_t highest, int64_t *value,
                       tetmc_error *err) {
    const char *text = xml_attribute(element, name);
    if (!*text) return BAD_INPUT(err, element->at, EXPORT_AGAIN, "<%.40s> has no %s", element->name, name);
    Scanner scanner = numbers_in_text(text, strlen(text), element->at).text;
    TRY(scanner_integer(&scanner, name, 0, highest, value, err));
    return scanner_end_line(&scanner, err);
}
