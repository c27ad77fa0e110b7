// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "filter_checks.hpp"
#include "support/registration.hpp"
#include "support/rigid_scenes.hpp"

#include <cstdio>
#include <fstream>

namespace opencv_test {
namespace {

String textOf(const CorrespondenceViews& views, const String& extension)
{
    FileStorage storage(extension, FileStorage::WRITE | FileStorage::MEMORY);
    storage << "views"
            << "{";
    views.write(storage);
    storage << "}";
    return storage.releaseAndGetString();
}

void readText(const String& text, CorrespondenceViews& views)
{
    const FileStorage storage(text, FileStorage::READ | FileStorage::MEMORY);
    views.read(storage["views"]);
}

//! Every answer of the views, as bytes.
std::vector<uchar> answersOf(const CorrespondenceViews& views, InputArray points1,
                             InputArray points2)
{
    Mat answers[10];
    answers[0] = Mat(Vec3d(views.getNumSheets(), views.getThreshold(), views.getSignificance()));
    answers[1] = views.getFundamentalMat();
    views.getLabels(answers[2]);
    views.computeResiduals(points1, points2, answers[3]);
    views.transform(points1, answers[4], answers[5]);
    views.inverse()->transform(points2, answers[6]);
    views.refine()->transform(points1, answers[7]);
    views.getOutline(answers[8]);
    views.buildMap(Size(50, 40), answers[9]);
    std::vector<uchar> bytes;
    for (const Mat& answer : answers)
        bytes.insert(bytes.end(), answer.datastart, answer.dataend);
    return bytes;
}

class Svmcv_Storage : public testing::TestWithParam<std::string>
{
protected:
    Views expectSameAfterLoading(const Views& views, InputArray points1, InputArray points2)
    {
        const String file = tempfile(GetParam().c_str());
        views->save(file);
        Views loaded = CorrespondenceViews::load(file);
        std::remove(file.c_str());
        EXPECT_TRUE(answersOf(*views, points1, points2) == answersOf(*loaded, points1, points2));

        const Views inMemory = CorrespondenceViews::create();
        readText(textOf(*views, GetParam()), *inMemory);
        EXPECT_TRUE(textOf(*views, GetParam()) == textOf(*inMemory, GetParam()));
        return loaded;
    }
};

TEST_P(Svmcv_Storage, answers_are_identical_after_loading)
{
    for (const Scene& scene :
         {standardScene(1, 400, 0.6), planarScene(2, 12, 1, 0.1), moversScene(3, 5, 30, 0.3)})
        for (const int method : {METHOD_SHEETS, METHOD_GLOBAL})
        {
            const Views views = viewsOf(scene, method);
            ASSERT_FALSE(views->empty());
            expectSameAfterLoading(views, scene.points1, scene.points2);
        }
}

TEST_P(Svmcv_Storage, refined_and_rigid_views_are_identical_after_loading)
{
    const Scene scene = courtyardScene(1, 200, 200);
    const Views views = viewsOf(scene, METHOD_RIGID)->refine();
    EXPECT_FALSE(
        expectSameAfterLoading(views, scene.points1, scene.points2)->getFundamentalMat().empty());
}

TEST_P(Svmcv_Storage, meshes_and_seamless_views_are_identical_after_loading)
{
    const Scene scene = parallaxScene(2, 500, 10);
    const Views views = viewsOf(scene)->refine(REFINE_SEAMLESS);
    ASSERT_NE(String::npos, textOf(*views, GetParam()).find("mesh"));
    expectSameAfterLoading(views, scene.points1, scene.points2);
}

TEST_P(Svmcv_Storage, rough_views_are_identical_after_loading)
{
    const Scene scene = foliageScene(3, 100);
    const Views views = viewsOf(scene);
    ASSERT_NE(String::npos, textOf(*views, GetParam()).find("rough"));
    expectSameAfterLoading(views, scene.points1, scene.points2);
}

TEST_P(Svmcv_Storage, large_and_small_coordinates_lose_nothing)
{
    const Scene scene = standardScene(4, 300, 0.7);
    for (const Vec2d& change : {Vec2d(1, 1e7), Vec2d(1e-3, -0.5), Vec2d(1e8, 3e9)})
    {
        Mat points1, points2;
        Mat(scene.points1).convertTo(points1, CV_64F, change[0], change[1]);
        Mat(scene.points2).convertTo(points2, CV_64F, change[0], -change[1]);
        const Views views = findCorrespondenceViews(points1, points2);
        ASSERT_FALSE(views->empty());
        expectSameAfterLoading(views, points1, points2);
    }
}

TEST_P(Svmcv_Storage, empty_views_keep_their_labels)
{
    const Scene scene = standardScene(5, MIN_MATCHES - 1, 1);
    const Views loaded = expectSameAfterLoading(viewsOf(scene), scene.points1, scene.points2);
    EXPECT_TRUE(loaded->empty());
    EXPECT_EQ(labelsOf(*loaded), Labels(scene.count(), 0));
    expectSameAfterLoading(CorrespondenceViews::create(), scene.points1, scene.points2);
}

TEST_P(Svmcv_Storage, cut_file_throws_and_changes_nothing)
{
    const Scene scene = planarScene(6, 16, 1, 0.2);
    const String text = textOf(*viewsOf(scene), GetParam());
    const Views views = viewsOf(standardScene(6, 100, 1));
    const String before = textOf(*views, GetParam());
    const size_t complete = text.find("views", text.rfind("piece")) + 5;
    for (size_t length = 1; length < complete; length += length + 40 < complete ? 7 : 1)
        ASSERT_THROW(readText(text.substr(0, length), *views), cv::Exception) << length;
    EXPECT_TRUE(before == textOf(*views, GetParam()));
}

TEST_P(Svmcv_Storage, file_that_is_cut_in_its_header_throws)
{
    const String text = textOf(*CorrespondenceViews::create(), GetParam());
    const String file = tempfile(GetParam().c_str());
    for (size_t length = 0; length < 60; ++length)
    {
        std::ofstream(file) << text.substr(0, length);
        EXPECT_THROW(CorrespondenceViews::load(file), cv::Exception) << length;
    }
    std::remove(file.c_str());
}

INSTANTIATE_TEST_CASE_P(Formats, Svmcv_Storage, testing::Values(".yml", ".xml", ".json"));

//! Every later version must go on reading this file.
const char* const VERSION_1 =
#include "data/views_version_1.inc"
    ;

//! And this one: seamless views with a pose. Its mesh was thinned and rounded, to keep it short.
const char* const VERSION_2 =
#include "data/views_version_2.inc"
    ;

//! The file, with the first value of a key replaced.
String withValue(const String& key, const String& value, String text = VERSION_1)
{
    const size_t start = text.find_first_not_of("[ ", text.find(" " + key + ":") + key.size() + 2);
    return text.replace(start, text.find_first_of(",\n", start) - start, value);
}

TEST(Svmcv_Format, version_1_goes_on_loading)
{
    const Views views = CorrespondenceViews::create();
    readText(VERSION_1, *views);
    Labels labels(48, 1);
    labels.resize(64, 2);
    labels.push_back(0);
    EXPECT_EQ(labels, labelsOf(*views));

    // The matches followed (x + 20 + 4 sin(y / 60), y - 10) on the left, and (x, y + 90) on the
    // right.
    const PointVector points = {{100, 70}, {180, 130}, {530, 30}};
    const PointVector truth = {{123.68f, 60}, {203.31f, 120}, {530, 120}};
    PointVector mapped, back;
    std::vector<uchar> valid;
    views->transform(points, mapped, valid);
    views->inverse()->transform(truth, back);
    EXPECT_LT(cv::norm(mapped, truth, NORM_INF), 0.1);
    EXPECT_LT(cv::norm(back, points, NORM_INF), 0.1);
    EXPECT_EQ(3, countNonZero(valid));
}

TEST(Svmcv_Format, version_2_goes_on_loading)
{
    const Views views = CorrespondenceViews::create();
    readText(VERSION_2, *views);
    Labels labels(130, 1);
    labels.push_back(0);
    EXPECT_EQ(labels, labelsOf(*views));
    EXPECT_EQ(2, views->getSheet(1)->getThreshold());

    // The camera stepped to the right, before the tip of a pyramid.
    ASSERT_EQ(GEOMETRY_GENERAL, views->getGeometry());
    EXPECT_LT(cv::norm(views->getRotation(), Mat(Matx33d::eye())), 1e-3);
    EXPECT_LT(cv::norm(views->getTranslation(), Mat(Vec3d(-1, 0, 0))), 1e-3);

    // These follow from the formulas of doc/format.md. The mesh adds from 0.1 to 1 px to them.
    const PointVector points = {{200, 150}, {100, 150}, {300, 70}};
    const PointVector truth = {{178.257f, 150.043f}, {66.744f, 149.979f}, {262.443f, 70.016f}};
    PointVector mapped;
    std::vector<uchar> valid;
    views->transform(points, mapped, valid);
    EXPECT_LT(cv::norm(mapped, truth, NORM_INF), 0.01);
    EXPECT_EQ(3, countNonZero(valid));
}

TEST(Svmcv_Format, inconsistent_key_of_version_2_is_named)
{
    const char* const changes[][2] = {
        {"given", "2"},      {"corner", ".NaN"},  {"step", "0."},        {"columns", "1"},
        {"rows", "2000000"}, {"offsets", "1e38"}, {"offsets", "0., 0."}, {"rotations", "2."}};
    const Views views = CorrespondenceViews::create();
    for (const auto& change : changes)
        expectRefusal([&] { readText(withValue(change[0], change[1], VERSION_2), *views); },
                      {change[0]});
    EXPECT_TRUE(views->empty());
}

int versionOf(const Views& views)
{
    return FileStorage(textOf(*views, ".yml"),
                       FileStorage::READ | FileStorage::MEMORY)["views"]["version"];
}

TEST(Svmcv_Format, version_rises_only_for_what_older_libraries_would_misread)
{
    const Scene plane = planarScene(1, 200, 0.8);
    const Views rigid = viewsOf(courtyardScene(1, 200, 200), METHOD_RIGID);
    for (const Views& views : {viewsOf(plane), viewsOf(standardScene(1, 300, 0.8))->refine(), rigid,
                               CorrespondenceViews::create()})
        EXPECT_EQ(1, versionOf(views));
    for (const Views& views :
         {viewsOf(plane)->refine(REFINE_SEAMLESS), viewsOf(plane, METHOD_HOMOGRAPHY),
          viewsOf(plane, METHOD_RIGID), viewsOf(lensScene(1, 1000))->refine(),
          viewsOf(foliageScene(1, 100))})
        EXPECT_EQ(2, versionOf(views));
}

TEST(Svmcv_Format, a_given_threshold_stays_with_each_sheet)
{
    const Scene scene = moversScene(1, 3, 40);
    const Views loaded = CorrespondenceViews::create();
    readText(
        textOf(*findCorrespondenceViews(scene.points1, scene.points2, METHOD_SHEETS, 5), ".yml"),
        *loaded);
    EXPECT_EQ(5, loaded->getSheet(2)->getThreshold());
}

TEST(Svmcv_Format, inconsistent_file_throws_and_names_the_key)
{
    const char* const changes[][2] = {
        {"version", "4"},       {"version", "one"},     {"inputSize", "2000000000"},
        {"inputSize", "-1"},    {"sheets", "3"},        {"sheets", "2000000000"},
        {"threshold", ".NaN"},  {"unit", "0."},         {"origin", ".Inf"},
        {"sheet", "0"},         {"sheet", "2"},         {"sheet", "1.5"},
        {"homography", "1e38"}, {"homography", "1, 2"}, {"basis", "2"},
        {"gamma", "-1."},       {"spacing2", "0."},     {"count", "2000000000"},
        {"x", "[ 1 ]"},         {"row", "1"},           {"row", "65"},
        {"piece", "2"},         {"piece", "-1"},        {"end", "vie"}};
    const Views views = CorrespondenceViews::create();
    for (const auto& change : changes)
        try
        {
            readText(withValue(change[0], change[1]), *views);
            ADD_FAILURE() << change[0] << ": " << change[1];
        }
        catch (const cv::Exception& error)
        {
            EXPECT_NE(String::npos, error.err.find(change[0])) << error.err;
        }
    for (const char* key : {"count", "pieceCount"})
        EXPECT_THROW(readText(withValue(key, "19999999"), *views), cv::Exception) << key;
    EXPECT_TRUE(views->empty());
}

TEST(Svmcv_Format, any_number_throws_or_gives_finite_answers)
{
    const char* const numbers[] = {"0", "-1", "1e-30", "1e9", "-1e9", "9e11", "-9e11", "1e300"};
    RNG rng = seededRng(1);
    int loaded = 0;
    for (int trial = 0; trial < 150; ++trial)
    {
        // Half of the changes fall just after a key, where the single numbers are.
        String text = trial % 4 < 2 ? VERSION_1 : VERSION_2;
        size_t start = rng.uniform(20, static_cast<int>(text.rfind("piece")));
        start = text.find_first_of("-0123456789", text.find(trial % 2 ? ": " : " ", start));
        text.replace(start, text.find_first_of(", \n", start) - start, numbers[rng.uniform(0, 8)]);
        const Views views = CorrespondenceViews::create();
        try
        {
            readText(text, *views);
        }
        catch (const cv::Exception&)
        {
            continue;
        }
        ++loaded;
        Mat map, valid, mapped;
        views->buildMap(Size(40, 40), map, valid);
        views->refine(trial % 3 ? REFINE_SHEETS : REFINE_SEAMLESS)
            ->inverse()
            ->transform(PointVector{{5, 5}, {1e9f, -1e9f}}, mapped, valid);
        EXPECT_TRUE(countNonZero(cv::abs(map.reshape(1)) <= FLT_MAX) == 2 * 40 * 40) << trial;
        EXPECT_EQ(4, countNonZero(cv::abs(mapped.reshape(1)) <= FLT_MAX)) << trial;
    }
    EXPECT_GT(loaded, 50);
}

TEST(Svmcv_Format, reading_and_clearing_replace_the_views)
{
    const Views views = viewsOf(moversScene(2, 4, 30)), fresh = CorrespondenceViews::create();
    const Mat points = pixelsOf(Size(30, 10)) * 20;
    const std::vector<uchar> before = answersOf(*views, points, points);
    readText(VERSION_1, *views);
    readText(VERSION_1, *fresh);
    EXPECT_FALSE(before == answersOf(*views, points, points));
    EXPECT_TRUE(answersOf(*fresh, points, points) == answersOf(*views, points, points));
    views->clear();
    EXPECT_TRUE(views->empty() && labelsOf(*views).empty());
}

TEST(Svmcv_Format, missing_and_foreign_files_throw)
{
    const String file = tempfile(".yml");
    EXPECT_THROW(CorrespondenceViews::load(file), cv::Exception);
    EXPECT_THROW(CorrespondenceViews::create()->save(file + "/views.yml"), cv::Exception);
    CorrespondenceViewFilter::create()->save(file);
    EXPECT_THROW(CorrespondenceViews::load(file), cv::Exception);
    std::remove(file.c_str());
}

} // namespace
} // namespace opencv_test
