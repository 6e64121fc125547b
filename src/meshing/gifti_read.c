/* GIfTI: XML with one array of points and one of triangles. Expat parses it, because gifticlib accepts an
 * array whose data is shorter or longer than it declares. */
#include "formats/packed.h"
#include "formats/samples.h"
#include "formats/xml_tree.h"
#include "meshing/surface_formats.h"

#include <stdio.h>
#include <string.h>

static const char *const scanner_space = "NIFTI_XFORM_SCANNER_ANAT";

static Scanner text_of(const XmlElement *element) {
    Scanner text =
        numbers_in_text(xml_text(element), element ? element->length : 0, element ? element->at : NOWHERE)
            .text;
    scanner_seek_word(&text);
    return text;
}

static bool text_is(const XmlElement *element, const char *word) {
    Scanner text = text_of(element);
    return word_is(scanner_word(&text), word);
}

static tetmc_status find_array(const XmlElement *root, const char *intent, const XmlElement **found,
                               tetmc_error *err) {
    int count = 0;
    for (const XmlElement *array = xml_child(root, "DataArray"); array; array = xml_next(array))
        if (xml_attribute_is(array, "Intent", intent) && !count++) *found = array;
    if (count == 1) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(root->at.file), "give the file of one surface, such as a .surf.gii",
                     "the file has %d arrays with the intent %s", count, intent);
}

static tetmc_status decode(const XmlElement *array, double count, double **values, tetmc_error *err) {
    static const char *const prefix = "NIFTI_TYPE_", *const what = "the array";
    const char *name = xml_attribute(array, "DataType");
    const NumberType type =
        strncmp(name, prefix, strlen(prefix)) ? 0 : samples_type_named(name + strlen(prefix));
    const XmlElement *data = xml_child(array, "Data");
    const bool is_packed = xml_attribute_is(array, "Encoding", "GZipBase64Binary");
    if (data && xml_attribute_is(array, "Encoding", "ASCII"))
        return numbers_whole_array((NumberStream){.text = text_of(data)}, NUMBER_FLOAT64, count, what, values,
                                   err);
    if (!type || !(is_packed || xml_attribute_is(array, "Encoding", "Base64Binary")))
        return BAD_INPUT(err, array->at,
                         "load it with NiBabel and save it with the encoding GZipBase64Binary",
                         "the array's data is in another file, or of an unknown type or encoding");
    Bytes bytes;
    tetmc_status status = packed_from_text(xml_text(data), is_packed ? PACKING_ZLIB : PACKING_NONE,
                                           count * sample_bytes(type), array->at, what, &bytes, err);
    const bool is_big_endian = xml_attribute_is(array, "Endian", "BigEndian");
    if (status == TETMC_OK)
        status = numbers_whole_array(numbers_in_bytes(bytes.data, bytes.size, is_big_endian, array->at), type,
                                     count, what, values, err);
    free(bytes.data);
    return status;
}

static tetmc_status read_table(const XmlElement *array, NumberTable *table, tetmc_error *err) {
    int64_t rows = 0;
    TRY(xml_count(array, "Dim0", MAX_FACETS, &rows, err));
    if (!xml_attribute_is(array, "Dim1", "3"))
        return BAD_INPUT(err, array->at, EXPORT_AGAIN, "the array does not have three columns");
    *table = (NumberTable){(size_t)rows, 3, NULL};
    TRY(decode(array, 3.0 * (double)rows, &table->values, err));
    if (!xml_attribute_is(array, "ArrayIndexingOrder", "ColumnMajorOrder")) return TETMC_OK;
    double *by_rows = NULL;
    TRY(ALLOCATE(by_rows, 3 * rows, err));
    for (int64_t i = 0; i < 3 * rows; i++) by_rows[i] = table->values[i % 3 * rows + i / 3];
    free(table->values);
    table->values = by_rows;
    return TETMC_OK;
}

/* The metadata of FreeSurfer's mris_convert, such as VolGeomC_R. `vector` stays as it is without them. */
static tetmc_status read_scan_vector(const XmlElement *points, char letter, Vector *vector,
                                     tetmc_error *err) {
    for (const XmlElement *entry = xml_child(xml_child(points, "MetaData"), "MD"); entry;
         entry = xml_next(entry))
        for (int k = 0; k < 3; k++) {
            char name[16];
            snprintf(name, sizeof name, "VolGeom%c_%c", letter, "RAS"[k]);
            if (!text_is(xml_child(entry, "Name"), name)) continue;
            Scanner value = text_of(xml_child(entry, "Value"));
            value.at = entry->at;
            TRY(scanner_real(&value, name, &vector->axis[k], err));
        }
    return TETMC_OK;
}

static tetmc_status read_matrix(const XmlElement *transform, SurfaceFrame *frame, tetmc_error *err) {
    NumberStream stream = {.text = text_of(xml_child(transform, "MatrixData"))};
    stream.text.at = transform->at;
    for (int row = 0; row < 3; row++)
        for (int k = 0; k < 4; k++)
            TRY(numbers_real(&stream, NUMBER_FLOAT64, "MatrixData",
                             &(k < 3 ? &frame->axes[k] : &frame->origin)->axis[row], err));
    return TETMC_OK;
}

/* Points in a named space stay: Connectome Workbench keeps FreeSurfer's metadata after it has applied them.
 */
static tetmc_status find_frame(const XmlElement *points, SurfaceFrame *frame, bool *has_frame,
                               tetmc_error *err) {
    const XmlElement *first = xml_child(points, "CoordinateSystemTransformMatrix");
    const XmlElement *space = xml_child(first, "DataSpace");
    *has_frame = !space || text_is(space, "NIFTI_XFORM_UNKNOWN");
    if (!*has_frame) return TETMC_OK;
    for (const XmlElement *transform = first; transform; transform = xml_next(transform))
        if (text_is(xml_child(transform, "TransformedSpace"), scanner_space))
            return read_matrix(transform, frame, err);
    Vector scan[4] = {vector(-1, 0, 0), vector(0, 0, -1), vector(0, 1, 0), vector(0, 0, 0)};
    for (int i = 0; i < 4; i++) TRY(read_scan_vector(points, "XYZC"[i], &scan[i], err));
    *frame = freesurfer_frame(scan, scan[3]);
    /* Pipelines that have moved the points set the centre to zero. */
    *has_frame = vector_length(scan[3]) > 0;
    return TETMC_OK;
}

static tetmc_status read_tables(SurfaceFile *file, const XmlElement *root, NumberTable *points,
                                NumberTable *triangles, tetmc_error *err) {
    const XmlElement *point_array = NULL, *triangle_array = NULL;
    TRY(find_array(root, "NIFTI_INTENT_POINTSET", &point_array, err));
    TRY(find_array(root, "NIFTI_INTENT_TRIANGLE", &triangle_array, err));
    TRY(read_table(point_array, points, err));
    TRY(read_table(triangle_array, triangles, err));
    SurfaceFrame frame;
    bool has_frame = false;
    TRY(find_frame(point_array, &frame, &has_frame, err));
    return surface_add_tables(file, *points, *triangles, has_frame ? &frame : NULL, err);
}

tetmc_status read_gifti(SurfaceFile *file, tetmc_error *err) {
    XmlTree tree;
    NumberTable points = {0}, triangles = {0};
    tetmc_status status = xml_open(&tree, file->path, NULL, err);
    if (status == TETMC_OK) status = read_tables(file, tree.root, &points, &triangles, err);
    xml_close(&tree);
    free(points.values);
    free(triangles.values);
    return status;
}
