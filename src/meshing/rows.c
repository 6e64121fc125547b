#include "meshing/rows.h"

tetmc_status check_point(Vector point, Location at, tetmc_error *err) {
    for (int k = 0; k < 3; k++)
        if (!(fabs(point.axis[k]) <= MAX_COORDINATE))
            return BAD_INPUT(err, at, "check the unit, or export the file again",
                             "the coordinate %g mm is not within %g mm of the origin", point.axis[k],
                             MAX_COORDINATE);
    return TETMC_OK;
}

tetmc_status rows_point(Scanner *scanner, double scale, Vector *point, tetmc_error *err) {
    for (int k = 0; k < 3; k++) TRY(scanner_real(scanner, "a coordinate", &point->axis[k], err));
    *point = vector_scale(*point, scale);
    return check_point(*point, scanner->at, err);
}

tetmc_status rows_integer(Scanner *scanner, const char *what, int32_t lowest, int32_t highest, int32_t *value,
                          tetmc_error *err) {
    int64_t wide;
    TRY(scanner_next_integer(scanner, what, lowest, highest, &wide, err));
    *value = (int32_t)wide;
    return TETMC_OK;
}

tetmc_status rows_optional(Scanner *scanner, const char *what, int32_t lowest, int32_t highest,
                           int32_t *value, tetmc_error *err) {
    return scanner_line_has_word(scanner) ? rows_integer(scanner, what, lowest, highest, value, err)
                                          : TETMC_OK;
}

tetmc_status rows_polygon(Scanner *scanner, int32_t base, int32_t node_count, IndexList *corners,
                          tetmc_error *err) {
    int32_t count;
    TRY(rows_integer(scanner, "a polygon's number of corners", 1, MAX_FACETS, &count, err));
    corners->count = 0;
    for (int32_t i = 0; i < count; i++) {
        int32_t node;
        TRY(rows_integer(scanner, "a polygon's node", base, base + node_count - 1, &node, err));
        TRY(APPEND(*corners, node - base, err));
    }
    return TETMC_OK;
}
