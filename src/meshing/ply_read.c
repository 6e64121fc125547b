/* PLY: a header that declares elements and their properties, then those as text or in either byte order.
 * Assimp is not used, because it hangs on a header that is cut short, and trusts the indices of faces. */
#include "meshing/surface_formats.h"

enum { MAX_ELEMENTS = 16, MAX_PROPERTIES = 64 };

typedef enum { USE_X, USE_Y, USE_Z, USE_CORNERS, USE_NONE } Use;

typedef struct {
    NumberType type, count_type; /* Only a list has the latter. */
    Use use;
} Property;

typedef struct {
    Word name;
    int64_t count;
    Property properties[MAX_PROPERTIES];
    int property_count;
    unsigned uses; /* A bit for each. */
} Element;

typedef struct {
    NumberStream stream;
    Element elements[MAX_ELEMENTS];
    int element_count;
} Ply;

static Use use_of(Word element, Word name, bool is_list) {
    static const char *const axes[] = {"x", "y", "z"};
    for (Use axis = USE_X; axis <= USE_Z && !is_list && word_is_any_case(element, "vertex"); axis++)
        if (word_is_any_case(name, axes[axis])) return axis;
    const bool names_corners =
        word_is_any_case(name, "vertex_indices") || word_is_any_case(name, "vertex_index");
    return is_list && names_corners && word_is_any_case(element, "face") ? USE_CORNERS : USE_NONE;
}

static tetmc_status declare_property(Ply *ply, Scanner *header, tetmc_error *err) {
    Element *element = ply->element_count ? &ply->elements[ply->element_count - 1] : NULL;
    if (!element || element->property_count == MAX_PROPERTIES)
        return BAD_INPUT(err, header->at, "export only the vertices and faces",
                         "a property must be one of the first %d of an element", MAX_PROPERTIES);
    Property *property = &element->properties[element->property_count++];
    const Word first = scanner_word(header);
    const bool is_list = word_is_any_case(first, "list");
    if (is_list) property->count_type = number_type_named(scanner_word(header));
    property->type = number_type_named(is_list ? scanner_word(header) : first);
    if (!property->type || (is_list && !property->count_type))
        return BAD_INPUT(err, header->at, EXPORT_AGAIN, "the property's type is unknown");
    property->use = use_of(element->name, scanner_word(header), is_list);
    element->uses |= 1U << property->use;
    return TETMC_OK;
}

static tetmc_status declare_element(Ply *ply, Scanner *header, tetmc_error *err) {
    if (ply->element_count == MAX_ELEMENTS)
        return BAD_INPUT(err, header->at, "export only the vertices and faces",
                         "the file has more than %d kinds of element", MAX_ELEMENTS);
    Element *element = &ply->elements[ply->element_count++];
    element->name = scanner_word(header);
    if (word_is_any_case(element->name, "tristrips"))
        return BAD_INPUT(err, header->at, "save it again from MeshLab", "the triangles come in strips");
    return scanner_integer(header, "the count", 0, INT32_MAX, &element->count, err);
}

static tetmc_status read_header(Ply *ply, Scanner *header, tetmc_error *err) {
    if (!scanner_seek_word(header) || !word_is_any_case(scanner_word(header), "ply"))
        return BAD_INPUT(err, header->at, EXPORT_AGAIN, "this is not PLY: it does not start with `ply`");
    for (; scanner_seek_word(header); scanner_skip_line(header)) {
        const Word keyword = scanner_word(header);
        if (word_is_any_case(keyword, "element")) TRY(declare_element(ply, header, err));
        if (word_is_any_case(keyword, "property")) TRY(declare_property(ply, header, err));
        if (word_is_any_case(keyword, "format")) {
            const Word format = scanner_word(header);
            ply->stream.is_big_endian = word_is_any_case(format, "binary_big_endian");
            ply->stream.is_binary =
                ply->stream.is_big_endian || word_is_any_case(format, "binary_little_endian");
        }
        if (!word_is_any_case(keyword, "end_header")) continue;
        scanner_skip_line(header);
        ply->stream.text = *header;
        ply->stream.text.keeps_commas = true;
        return TETMC_OK;
    }
    return BAD_INPUT(err, header->at, EXPORT_AGAIN, "the file ends early, before end_header");
}

static tetmc_status read_property(SurfaceFile *file, NumberStream *stream, const Property *property,
                                  Vector *point, tetmc_error *err) {
    double skipped = 0;
    if (!property->count_type)
        return numbers_real(stream, property->type, "the elements",
                            property->use <= USE_Z ? &point->axis[property->use] : &skipped, err);
    int64_t count = 0, corner = 0;
    TRY(numbers_integer(stream, property->count_type, "the length of a list", 0, INT32_MAX, &count, err));
    if (property->use != USE_CORNERS)
        return numbers_array(stream, property->type, (double)count, "a list", NULL, err);
    for (int64_t i = 0; i < count; i++) {
        TRY(numbers_integer(stream, property->type, "a face's vertex", 0, file->soup.nodes.count - 1, &corner,
                            err));
        TRY(APPEND(file->corners, (int32_t)corner, err));
    }
    return surface_end_face(file, numbers_place(stream), err);
}

static tetmc_status read_element(SurfaceFile *file, NumberStream *stream, const Element *element,
                                 tetmc_error *err) {
    const unsigned all_axes = 1U << USE_X | 1U << USE_Y | 1U << USE_Z;
    const bool is_vertex = word_is_any_case(element->name, "vertex");
    if (is_vertex && (element->uses & all_axes) != all_axes)
        return BAD_INPUT(err, IN_FILE(file->path), EXPORT_AGAIN, "the vertices lack x, y or z");
    for (int64_t i = 0; i < element->count && element->property_count; i++) {
        Vector point = {0};
        for (int k = 0; k < element->property_count; k++)
            TRY(read_property(file, stream, &element->properties[k], &point, err));
        if (is_vertex) TRY(surface_add_node(file, point, numbers_place(stream), err));
    }
    return TETMC_OK;
}

tetmc_status read_ply(SurfaceFile *file, tetmc_error *err) {
    Ply ply = {0};
    TRY(scanner_open(&file->scanner, file->path, err));
    TRY(read_header(&ply, &file->scanner, err));
    for (int i = 0; i < ply.element_count; i++) TRY(read_element(file, &ply.stream, &ply.elements[i], err));
    if (ply.stream.is_binary || !scanner_seek_word(&ply.stream.text)) return TETMC_OK;
    return BAD_INPUT(err, ply.stream.text.at, "correct the counts",
                     "the file goes on after its last element");
}
