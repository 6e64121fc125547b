/* An XML file as a tree of elements, which Expat parses. */
#ifndef TETMC_FORMATS_XML_TREE_H
#define TETMC_FORMATS_XML_TREE_H

#include "formats/scanner.h"

enum { XML_MAX_DEPTH = 32, XML_MAX_ELEMENTS = 1000000 };

typedef struct XmlElement {
    char *name;
    char **attributes; /* Names and values in turn, then null. */
    char *text;        /* Its own, without that of its children; null if it has none. */
    size_t length, capacity;
    Location at;
    struct XmlElement *parent, *first_child, *last_child, *next;
} XmlElement;

typedef struct {
    Scanner file;
    XmlElement *root;
    const char *rest; /* What follows the tag at which parsing stopped, in `file`; else null. */
} XmlTree;

/* Stops after the opening tag `last_tag`, if that is not null, since what follows need not be XML. Borrows
 * `path`. May be closed after a failure too. */
tetmc_status xml_open(XmlTree *tree, const char *path, const char *last_tag, tetmc_error *err);
void xml_close(XmlTree *tree);

/* The first child, and the next sibling, of this name. Null if there is none, or `element` is null. */
const XmlElement *xml_child(const XmlElement *element, const char *name);
const XmlElement *xml_next(const XmlElement *element);

/* Empty where there is none, or `element` is null. */
const char *xml_attribute(const XmlElement *element, const char *name);
const char *xml_text(const XmlElement *element);

bool xml_attribute_is(const XmlElement *element, const char *name, const char *value);

/* A whole number from 0 up. */
tetmc_status xml_count(const XmlElement *element, const char *name, int64_t highest, int64_t *value,
                       tetmc_error *err);

#endif
