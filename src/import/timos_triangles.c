/* Triangles of the surface that shine along their inward normals. Those in one plane are drawn into a
 * picture. */
#include "import/landing.h"
#include "import/timos.h"

#include "base/memory.h"

/* Pixels along a side: of a picture, and of all pictures laid in a square. */
enum { MOST_PIXELS = 1024, ALL_PIXELS = 2048 };

typedef struct {
    Vector corner, across, up, inward; /* The picture's lower left corner, and its axes. */
    double width, height;
    int side; /* In pixels. */
} Frame;

/* Brings those in the first one's plane to the front, and counts them. */
static size_t gather_plane(const Mesh *mesh, LitTriangle *lit, size_t count, double tolerance) {
    Vector first[3], corners[3];
    surface_corners(mesh, lit->triangle, first);
    const Vector normal = vector_unit(surface_area(mesh, lit->triangle));
    size_t found = 1;
    for (size_t i = 1; i < count; i++) {
        surface_corners(mesh, lit[i].triangle, corners);
        bool is_in_plane = vector_dot(vector_unit(surface_area(mesh, lit[i].triangle)), normal) > 1 - 1e-6;
        for (int k = 0; k < 3; k++)
            is_in_plane &= fabs(vector_dot(vector_sub(corners[k], first[0]), normal)) <= tolerance;
        if (!is_in_plane) continue;
        const LitTriangle other = lit[found];
        lit[found++] = lit[i];
        lit[i] = other;
    }
    return found;
}

static Frame frame_of(const Mesh *mesh, const LitTriangle *lit, size_t count, int side) {
    Frame frame = {.inward = vector_scale(vector_unit(surface_area(mesh, lit->triangle)), -1), .side = side};
    frame.across = vector_unit(
        vector_cross(fabs(frame.inward.y) < 0.9 ? vector(0, 1, 0) : vector(0, 0, 1), frame.inward));
    frame.up = vector_cross(frame.inward, frame.across);
    double lower[2] = {INFINITY, INFINITY}, upper[2] = {-INFINITY, -INFINITY};
    Vector corners[3];
    surface_corners(mesh, lit->triangle, corners);
    const Vector origin = corners[0];
    for (size_t i = 0; i < count; i++) {
        surface_corners(mesh, lit[i].triangle, corners);
        for (int k = 0; k < 6; k++) {
            const double place =
                vector_dot(vector_sub(corners[k / 2], origin), k % 2 ? frame.up : frame.across);
            lower[k % 2] = fmin(lower[k % 2], place), upper[k % 2] = fmax(upper[k % 2], place);
        }
    }
    frame.corner = vector_step(vector_step(origin, frame.across, lower[0]), frame.up, lower[1]);
    frame.width = upper[0] - lower[0], frame.height = upper[1] - lower[1];
    return frame;
}

/* Adds `level` to the pixels whose centres the triangle holds, and counts them. Its corners are in pixels,
 * and a centre on an edge goes to only one of the two triangles that share it. */
static int fill(const Vector corners[3], int side, double level, double *levels) {
    const double lowest = fmin(corners[0].y, fmin(corners[1].y, corners[2].y));
    const double highest = fmax(corners[0].y, fmax(corners[1].y, corners[2].y));
    int count = 0;
    for (int y = (int)fmax(0, ceil(lowest - 0.5)); y < side && y + 0.5 < highest; y++) {
        double left = side, right = 0;
        for (int k = 0; k < 3; k++) {
            const bool rises = corners[k].y < corners[(k + 1) % 3].y;
            const Vector a = corners[(k + !rises) % 3], b = corners[(k + rises) % 3];
            if (!(a.y <= y + 0.5 && y + 0.5 < b.y)) continue;
            const double x = a.x + (b.x - a.x) * (y + 0.5 - a.y) / (b.y - a.y);
            left = fmin(left, x), right = fmax(right, x);
        }
        for (int x = (int)fmax(0, ceil(left - 0.5)); x < side && x + 0.5 < right; x++, count++)
            levels[y * side + x] += level;
    }
    return count;
}

/* Each triangle keeps its power. One that holds no centre gives it to the pixel of its own. Rows go down. */
static void draw(const Mesh *mesh, const Frame *frame, LitTriangle lit, double *levels) {
    Vector corners[3], centre = vector(0, 0, 0);
    surface_corners(mesh, lit.triangle, corners);
    for (int k = 0; k < 3; k++) {
        const Vector offset = vector_sub(corners[k], frame->corner);
        corners[k] = vector_scale(vector(vector_dot(offset, frame->across) / frame->width,
                                         1 - vector_dot(offset, frame->up) / frame->height, 0),
                                  frame->side);
        centre = vector_step(centre, corners[k], 1.0 / 3);
    }
    const int count = fill(corners, frame->side, 0, levels);
    if (count)
        fill(corners, frame->side, lit.power / count, levels);
    else
        levels[(int)fmin(centre.y, frame->side - 1) * frame->side + (int)fmin(centre.x, frame->side - 1)] +=
            lit.power;
}

static tetmc_status put_plane(const LitTriangle *lit, size_t count, int side, ImportedJob *job,
                              tetmc_error *err) {
    const Frame frame = frame_of(job->mesh, lit, count, side);
    const size_t area = (size_t)side * (size_t)side;
    double *levels = NULL, power = 0, peak = 0;
    TRY(ALLOCATE(levels, area, err));
    for (size_t i = 0; i < count; i++) draw(job->mesh, &frame, lit[i], levels), power += lit[i].power;
    for (size_t i = 0; i < area; i++) peak = fmax(peak, levels[i]);
    GreyImage image = {.width = side, .height = side};
    const tetmc_status status = ALLOCATE(image.levels, area, err);
    for (size_t i = 0; i < area && status == TETMC_OK; i++) image.levels[i] = (float)(levels[i] / peak);
    free(levels);
    TRY(status);

    fprintf(job->config, "\n[source.plane%d]\ntype = pattern\nsize = %.12g %.12g\n", job->image_count + 1,
            frame.width, frame.height);
    const Vector centre =
        vector_step(vector_step(frame.corner, frame.across, frame.width / 2), frame.up, frame.height / 2);
    job_put_vector(job, "position", vector_step(centre, frame.inward, -landing_depth(job->mesh)));
    job_put_vector(job, "direction", frame.inward);
    job_put_vector(job, "up", frame.up);
    job_put_number(job, "power", power);
    return job_put_image(job, image, err);
}

tetmc_status timos_put_triangles(LitTriangle *lit, size_t count, int room, Location at, ImportedJob *job,
                                 tetmc_error *err) {
    const double tolerance = landing_depth(job->mesh) / 2;
    size_t counts[MAX_IMPORTED_OPTODES];
    int planes = 0;
    for (size_t done = 0; done < count; done += counts[planes++]) {
        if (planes == room)
            return BAD_INPUT(err, at,
                             "light a curved surface with a `disk` or `diffuse` source of the config instead",
                             "the lit triangles lie in so many planes that there would be over %d sources",
                             MAX_IMPORTED_OPTODES);
        counts[planes] = gather_plane(job->mesh, lit + done, count - done, tolerance);
    }
    const int side = (int)fmin(MOST_PIXELS, ALL_PIXELS / sqrt(planes));
    job_note(job,
             "the lit triangles become a picture of %d x %d pixels for each of their planes, so their edges "
             "move by up to half a pixel",
             side, side);
    for (int i = 0; i < planes; lit += counts[i++]) TRY(put_plane(lit, counts[i], side, job, err));
    return TETMC_OK;
}
