// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "perf_precomp.hpp"

#include "../test/support/registration.hpp"

namespace opencv_test {
namespace {

//! The scene, and the number of matches or points.
class Svmcv_Views : public TestBaseWithParam<tuple<std::string, int>>
{
protected:
    Views learn()
    {
        const int count = get<1>(GetParam()), objects = std::min(300, count / 25);
        scene = get<0>(GetParam()) == "waves" ? standardScene(0, count, 0.5)
                                              : moversScene(0, objects, count / objects);
        return viewsOf(scene);
    }

    Scene scene;
};

#define SCENES Combine(Values("waves", "objects"), Values(50, 2000, 200000))

PERF_TEST_P(Svmcv_Views, transform, SCENES)
{
    const Views views = learn();
    Mat mapped, valid;
    TEST_CYCLE() views->transform(scene.points1, mapped, valid);
    SANITY_CHECK_NOTHING();
}

//! New views, which have yet to work out where they are valid.
PERF_TEST_P(Svmcv_Views, inverse_and_first_transform, SCENES)
{
    const Views views = learn();
    Mat mapped, valid;
    TEST_CYCLE() views->inverse()->transform(scene.points2, mapped, valid);
    SANITY_CHECK_NOTHING();
}

PERF_TEST_P(Svmcv_Views, compute_residuals, SCENES)
{
    const Views views = learn();
    Mat residuals;
    TEST_CYCLE() views->computeResiduals(scene.points1, scene.points2, residuals);
    SANITY_CHECK_NOTHING();
}

PERF_TEST_P(Svmcv_Views, compute_deviations, SCENES)
{
    const Views views = learn();
    Mat deviations;
    TEST_CYCLE() views->computeDeviations(scene.points1, deviations);
    SANITY_CHECK_NOTHING();
}

PERF_TEST_P(Svmcv_Views, refine, SCENES)
{
    const Views views = learn();
    TEST_CYCLE() views->refine();
    SANITY_CHECK_NOTHING();
}

PERF_TEST_P(Svmcv_Views, refine_seamless, SCENES)
{
    const Views views = learn();
    TEST_CYCLE() views->refine(REFINE_SEAMLESS);
    SANITY_CHECK_NOTHING();
}

PERF_TEST_P(Svmcv_Views, outline_every_sheet, SCENES)
{
    const Views views = learn();
    Mat polygon;
    TEST_CYCLE()
    {
        for (int label = 1; label <= views->getNumSheets(); ++label)
            views->getSheet(label)->getOutline(polygon);
    }
    SANITY_CHECK_NOTHING();
}

PERF_TEST_P(Svmcv_Views, write_and_read, SCENES)
{
    const Views views = learn(), copy = CorrespondenceViews::create();
    TEST_CYCLE()
    {
        FileStorage storage(".yml", FileStorage::WRITE | FileStorage::MEMORY);
        views->write(storage);
        copy->read(
            FileStorage(storage.releaseAndGetString(), FileStorage::READ | FileStorage::MEMORY)
                .root());
    }
    SANITY_CHECK_NOTHING();
}

//! The width of the image, and the number of objects before its background.
using Svmcv_Map = TestBaseWithParam<tuple<int, int>>;

PERF_TEST_P(Svmcv_Map, build_map, Combine(Values(640, 1920, 3840), Values(0, 5)))
{
    const Size size(get<0>(GetParam()), get<0>(GetParam()) * 9 / 16);
    const Scene scene = discsScene(0, get<1>(GetParam()), size);
    const Views views = viewsOf(scene)->refine();
    Mat map, valid;
    TEST_CYCLE() views->buildMap(size, map, valid);
    SANITY_CHECK_NOTHING();
}

} // namespace
} // namespace opencv_test
