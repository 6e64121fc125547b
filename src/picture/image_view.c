#include "picture/image_view.h"

/* The coordinates of the left and right edges, or of the top and bottom ones. */
static void edges_of(const tetmc_image_layout *layout, int k, double edges[2]) {
    edges[0] = k ? layout->top : layout->left;
    edges[1] = k ? layout->bottom : layout->right;
}

tetmc_status image_view_choose(const char *path, const Subject *subject, const tetmc_slice_options *options,
                               View *view, tetmc_error *err) {
    *view = (View){0};
    if (options->normal || options->through || options->stack || options->grid || options->regions)
        return BAD_INPUT(err, IN_FILE(path), "leave out --plane, --through, --stack, --grid and --regions",
                         "'%s' is an image, which has no planes or regions", subject->quantity.name);
    double length[2], needed = DEFAULT_VIEW_SIZE, shown[2];
    for (int k = 0; k < 2; k++) {
        double edges[2];
        edges_of(&subject->layout, k, edges);
        const bool falls = edges[1] < edges[0];
        const double extent[2] = {edges[falls], edges[!falls]};
        const double *limits = options->view ? options->view + 2 * k : extent;
        TRY(view_check_limits(path, limits, extent, "", err));
        view->from[k] = limits[falls];
        view->to[k] = limits[!falls];
        length[k] = limits[1] - limits[0];
        shown[k] = subject->lattice.size[k] * fmin(1, length[k] / (extent[1] - extent[0]));
    }
    const double longer = fmax(length[0], length[1]);
    const bool is_to_scale = subject->layout.is_to_scale && 10.001 * fmin(length[0], length[1]) >= longer;
    const double shares[2] = {is_to_scale ? length[0] / longer : 1, is_to_scale ? length[1] / longer : 0.75};
    /* By default no pixel of the image is skipped. */
    for (int k = 0; k < 2; k++) needed = fmax(needed, ceil(shown[k] / shares[k]));
    const double size = options->size ? options->size : fmin(needed, MOST_VIEW_SIZE);
    for (int k = 0; k < 2; k++) view->pixels[k] = (int)lround(size * shares[k]);
    return TETMC_OK;
}

/* The image's column or row at the centre of one of the view's; negative beyond it. */
static double place_in_image(const Subject *subject, const View *view, int k, int pixel) {
    double edges[2];
    edges_of(&subject->layout, k, edges);
    const double coordinate = view->from[k] + (pixel + 0.5) / view->pixels[k] * (view->to[k] - view->from[k]);
    const double share = (coordinate - edges[0]) / (edges[1] - edges[0]);
    return share < 1 ? floor(share * subject->lattice.size[k]) : -1;
}

void image_cut(const Subject *subject, const View *view, size_t *cells) {
    for (int y = 0; y < view->pixels[1]; y++) {
        const double row = place_in_image(subject, view, 1, y);
        for (int x = 0; x < view->pixels[0]; x++) {
            const double column = place_in_image(subject, view, 0, x);
            *cells++ = row < 0 || column < 0 ? NO_CELL : (size_t)(row * subject->lattice.size[0] + column);
        }
    }
}
