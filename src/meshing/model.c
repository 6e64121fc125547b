#include "meshing/model.h"

#include "base/text.h"
#include "mesh/mesh.h"

#include <string.h>

static const double default_quality = 2, default_tet_count = 20000;
static const double bytes_per_tet = 400; /* TetGen's, and ours beside it. */

Region *model_region(const Model *model, int32_t label) {
    for (int32_t i = 0; i < model->regions.count; i++)
        if (model->regions.items[i].label == label) return &model->regions.items[i];
    return NULL;
}

static Region *region_named(const Model *model, const char *name) {
    for (int32_t i = 0; i < model->regions.count && *name; i++)
        if (strcasecmp(model->regions.items[i].name, name) == 0) return &model->regions.items[i];
    char *end;
    const long label = strtol(name, &end, 10);
    return *name && !*end && label == (int32_t)label ? model_region(model, (int32_t)label) : NULL;
}

tetmc_status model_add_region(Model *model, int32_t label, const char *name, tetmc_error *err) {
    if (model_region(model, label)) return TETMC_OK;
    Region region = {.label = label};
    snprintf(region.name, sizeof region.name, "%.48s", name);
    /* The name goes into a config, and from there into dotted keys. */
    for (char *letter = region.name; *letter; letter++)
        if (strchr(" .;#=:[]\"',", *letter)) *letter = '_';
    const size_t length = strlen(region.name);
    if (!text_is_printable(region.name) || strspn(region.name, "+-0123456789") == length)
        region.name[0] = '\0';
    else if (region_named(model, region.name))
        snprintf(region.name + length, sizeof region.name - length, "_%d", label);
    return APPEND(model->regions, region, err);
}

static tetmc_status apply_size(Model *model, tetmc_element_size asked, tetmc_error *err) {
    if (!(asked.size >= 1 / MAX_COORDINATE && asked.size <= MAX_COORDINATE))
        return BAD_INPUT(err, NOWHERE, "give a tet's edge in mm", "an element size of %g is out of range",
                         asked.size);
    Region *region = asked.region ? region_named(model, asked.region) : NULL;
    if (region || !asked.region) {
        *(region ? &region->element_size : &model->element_size) = asked.size;
        return TETMC_OK;
    }
    Suggestion suggestion = {.typed = asked.region};
    for (int32_t i = 0; i < model->regions.count; i++)
        if (model->regions.items[i].name[0]) suggestion_offer(&suggestion, model->regions.items[i].name);
    return BAD_INPUT(err, IN_FILE(model->path),
                     suggestion.all[0] ? suggestion_remedy(&suggestion)
                                       : "give the label of one of its regions",
                     "--size names the region `%s`, but there is none such", asked.region);
}

tetmc_status model_set_quality(Model *model, double quality, Location at, tetmc_error *err) {
    if (!(quality >= 1.2 && quality <= 1e6))
        return BAD_INPUT(err, at, "1.4 gives well-shaped tets, and larger values fewer",
                         "a quality of %g is outside 1.2 to 1e6", quality);
    model->quality = quality;
    return TETMC_OK;
}

tetmc_status model_apply_options(Model *model, const tetmc_meshing_options *options, tetmc_error *err) {
    for (int i = 0; i < options->size_count; i++) TRY(apply_size(model, options->sizes[i], err));
    return options->quality == 0 ? TETMC_OK : model_set_quality(model, options->quality, NOWHERE, err);
}

RegionTitle model_region_title(const Model *model, int32_t label) {
    const Region *region = model_region(model, label);
    RegionTitle title;
    if (region && region->name[0])
        snprintf(title.text, sizeof title.text, "region %d (%s)", label, region->name);
    else
        snprintf(title.text, sizeof title.text, "region %d", label);
    return title;
}

double model_quality(const Model *model) { return model->quality > 0 ? model->quality : default_quality; }

double model_element_size(const Model *model, int32_t label) {
    const Region *region = model_region(model, label);
    return region && region->element_size > 0 ? region->element_size : model->element_size;
}

double model_max_volume(const Model *model, int32_t label, double total) {
    const double size = model_element_size(model, label);
    return size > 0 ? max_volume_for_edge(size) : 2 * total / default_tet_count;
}

tetmc_status model_check_filled(const Model *model, double total, tetmc_error *err) {
    if (total > 0) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(model->path), "give a region a label", "every closed space is a hole");
}

tetmc_status model_check_room(const Model *model, double tets, tetmc_error *err) {
    char what[96];
    snprintf(what, sizeof what, "a mesh of about %.2g tets", tets);
    const char *remedy = "ask for larger elements, or check the units";
    if (tets > MESH_MAX_TETS)
        return BAD_INPUT(err, IN_FILE(model->path), remedy, "%s is past the limit of %d", what,
                         MESH_MAX_TETS);
    return memory_require(tets * bytes_per_tet, IN_FILE(model->path), what, remedy, err);
}

tetmc_status model_refuse_crossing(const Model *model, const int32_t facets[2], tetmc_error *err) {
    const Location first = model->plc.facets.items[facets[0]].origin,
                   second = model->plc.facets.items[facets[1]].origin;
    const Vector near = plc_facet_point(&model->plc, facets[0]);
    char line[32] = "";
    if (second.line) snprintf(line, sizeof line, ":%ld", second.line);
    return BAD_INPUT(err, first,
                     model->solids.count
                         ? "mend a surface that crosses itself; list surfaces that cross each other "
                           "in a shapes file"
                         : "facets may meet only at shared nodes and edges",
                     "a facet with a corner at (%g, %g, %g) crosses or overlaps one of %s%s", near.x, near.y,
                     near.z, second.file, line);
}

void model_free(Model *model) {
    plc_free(&model->plc);
    solids_free(&model->solids);
    free(model->seeds.items);
    free(model->regions.items);
    *model = (Model){0};
}
