#include "study/sweep.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

void axis_free(Axis *axis) {
    for (size_t i = 0; i < axis->column_count; i++) free(axis->columns[i].title);
    for (size_t i = 0; i < axis->cell_count; i++) {
        statement_release(axis->cells[i].statement);
        free(axis->cells[i].shown);
    }
    free(axis->columns);
    free(axis->cells);
}

tetmc_status axis_add_column(Axis *axis, const char *title, bool is_key, Location at, tetmc_error *err) {
    AxisColumn column = {.is_key = is_key};
    if (is_key) TRY(config_parse_key(title, at, &column.path, err));
    if (is_key && column.path.kind == SECTION_mesh)
        return BAD_INPUT(err, at, "give each value a run of its own, as with --set in a shell loop",
                         "`%s` cannot be swept, as a sweep has one mesh", title);
    AxisColumn *grown = reallocarray(axis->columns, axis->column_count + 1, sizeof column);
    if (!grown) return OUT_OF_MEMORY(err);
    axis->columns = grown;
    column.title = strdup(title);
    axis->columns[axis->column_count++] = column;
    return column.title ? TETMC_OK : OUT_OF_MEMORY(err);
}

const Option *axis_option(const AxisColumn *column) {
    return column->is_key ? &section_spec(column->path.kind)->options[column->path.option] : NULL;
}

static char *shown_value(const Option *option, const Statement *statement, const char *typed) {
    if (!statement || statement->text) return strdup(typed);
    if (option->kind == KIND_REAL) return strdup(number_text(statement->value[0], 0).text);
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) return NULL;
    option_print(option, statement->value, stream);
    return text_close_stream(stream, &text);
}

static tetmc_status too_many_points(Location at, tetmc_error *err) {
    return BAD_INPUT(err, at, "split it into several", "the sweep has more than %d points", MAX_SWEEP_POINTS);
}

tetmc_status axis_add_cell(Axis *axis, const tetmc_config *base, const char *text, Location at,
                           const char *folder, tetmc_error *err) {
    if (axis_length(axis) == MAX_SWEEP_POINTS) return too_many_points(at, err);
    if (axis->cell_count == axis->cell_capacity) {
        AxisCell *grown = reallocarray(axis->cells, 2 * axis->cell_capacity + 16, sizeof *grown);
        if (!grown) return OUT_OF_MEMORY(err);
        axis->cells = grown;
        axis->cell_capacity = 2 * axis->cell_capacity + 16;
    }
    const AxisColumn *column = &axis->columns[axis->cell_count % axis->column_count];
    AxisCell cell = {0};
    if (column->is_key)
        TRY(statement_create_override(base, (GivenValue){column->title, text, at}, folder, &cell.statement,
                                      err));
    /* A `power` by length or area keeps its unit, since a bare number in that column is in W. */
    const bool has_other_unit = cell.statement && cell.statement->option != column->path.option;
    cell.shown = has_other_unit ? strdup(text) : shown_value(axis_option(column), cell.statement, text);
    axis->cells[axis->cell_count++] = cell;
    return cell.shown ? TETMC_OK : OUT_OF_MEMORY(err);
}

tetmc_status sweep_take_axis(tetmc_sweep *sweep, Axis *axis, tetmc_status built, Location at,
                             tetmc_error *err) {
    if (built == TETMC_OK && sweep->axis_count == MAX_SWEEP_AXES)
        built = BAD_INPUT(err, at, "put some of them in one table", "the sweep has more than %d axes",
                          MAX_SWEEP_AXES);
    if (built == TETMC_OK && axis_length(axis) > MAX_SWEEP_POINTS / sweep->size)
        built = too_many_points(at, err);
    if (built != TETMC_OK) {
        axis_free(axis);
        return built;
    }
    sweep->axes[sweep->axis_count++] = *axis;
    sweep->size *= axis_length(axis);
    return TETMC_OK;
}

const AxisCell *sweep_cells(const tetmc_sweep *sweep, size_t axis, size_t point) {
    for (size_t faster = axis + 1; faster < sweep->axis_count; faster++)
        point /= axis_length(&sweep->axes[faster]);
    const Axis *chosen = &sweep->axes[axis];
    return chosen->cells + point % axis_length(chosen) * chosen->column_count;
}

tetmc_status sweep_create(const tetmc_config *config, tetmc_sweep **sweep, tetmc_error *err) {
    TRY(ALLOCATE(*sweep, 1, err));
    (*sweep)->size = 1;
    const tetmc_status status = config_copy(config, &(*sweep)->base, err);
    if (status == TETMC_OK) return status;
    free(*sweep);
    *sweep = NULL;
    return status;
}

void sweep_free(tetmc_sweep *sweep) {
    if (!sweep) return;
    for (size_t i = 0; i < sweep->axis_count; i++) axis_free(&sweep->axes[i]);
    config_free(sweep->base);
    free(sweep);
}

static tetmc_status apply_point(const tetmc_sweep *sweep, size_t point, tetmc_config *config,
                                tetmc_error *err) {
    for (size_t axis = 0; axis < sweep->axis_count; axis++) {
        const AxisCell *cells = sweep_cells(sweep, axis, point);
        for (size_t i = 0; i < sweep->axes[axis].column_count; i++)
            if (cells[i].statement) TRY(config_override(config, cells[i].statement, err));
    }
    return TETMC_OK;
}

tetmc_status sweep_config(const tetmc_sweep *sweep, size_t point, tetmc_config **config, tetmc_error *err) {
    *config = NULL;
    if (point >= sweep->size)
        return BAD_INPUT(err, NOWHERE, "count from 0", "the sweep has no point %zu", point);
    TRY(config_copy(sweep->base, config, err));
    const tetmc_status status = apply_point(sweep, point, *config, err);
    if (status == TETMC_OK) return status;
    config_free(*config);
    *config = NULL;
    return status;
}
