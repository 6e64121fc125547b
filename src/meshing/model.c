#include "meshing/model.h"

#include "base/text.h"

#include <string.h>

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
                                       : "give the label of one of its region seeds",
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

void model_free(Model *model) {
    plc_free(&model->plc);
    solids_free(&model->solids);
    free(model->seeds.items);
    free(model->regions.items);
    *model = (Model){0};
}
