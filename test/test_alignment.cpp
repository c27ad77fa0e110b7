// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "test_precomp.hpp"

#include "../src/alignment/aligner.hpp"
#include "support/image_pairs.hpp"

#include "opencv2/imgcodecs.hpp"

namespace opencv_test {
namespace {

using Views = Ptr<CorrespondenceViews>;
using Points = std::vector<Point2d>;

const Size SIZE(320, 240);
const Point2d CENTRE(160, 120);

WarpedImages pairUnder(const Matx33d& H, int seed = 0)
{
    return WarpedImages(texturedImage(seed, SIZE), warpOf(H), SIZE, seed);
}

WarpedImages usualPair(int seed = 0)
{
    return pairUnder(similarity(CENTRE, CENTRE + Point2d(5, -3), 0.2, 0.85), seed);
}

Views aligned(const WarpedImages& pair, const Views& views, int method = METHOD_SHEETS)
{
    return CorrespondenceViewFilter::create(method)->align(pair.image1, pair.image2, views);
}

//! The input of some views. A match that they do not keep has label 0, and no points.
struct Rows
{
    explicit Rows(const Views& views)
    {
        Points kept1, kept2;
        views->getPoints(kept1, kept2);
        views->getLabels(labels);
        for (const int label : labels)
        {
            points1.push_back(label ? kept1[kept] : Point2d());
            points2.push_back(label ? kept2[kept] : Point2d());
            kept += label != 0;
        }
    }

    std::vector<int> labels;
    Points points1, points2;
    size_t kept = 0;
};

void expectUnmoved(const Views& before, const Views& after)
{
    Points points1, points2;
    before->getPoints(points1, points2);
    ASSERT_FALSE(points1.empty());
    const Rows rows(after);
    EXPECT_EQ(rows.points1, points1);
    EXPECT_EQ(rows.points2, points2);
}

//! The rms has room for the few matches that lie on plain areas, or at the very rim of an image.
void expectSubPixel(const WarpedImages& pair, const Views& views)
{
    std::vector<double> errors = pair.errorsOf(*views);
    ASSERT_FALSE(errors.empty());
    std::sort(errors.begin(), errors.end());
    EXPECT_LT(errors[errors.size() / 2], 0.07);
    EXPECT_LT(pair.rmsErrorOf(*views), 0.15);
}

TEST(Svmcv_Align, tolerates_any_rotation_a_scale_of_4_a_mirror_and_a_slant)
{
    const Matx33d mirror(-1, 0, SIZE.width, 0, 1, 0, 0, 0, 1),
        slant(1, 0.3, -30, 0, 0.5, 60, 0, 0, 1);
    int seed = 0;
    for (const Matx33d& H :
         {similarity(CENTRE, CENTRE, 1.6, 1), similarity(CENTRE, CENTRE, 3, 0.7),
          similarity(CENTRE, CENTRE, 4, 0.25), similarity(CENTRE, CENTRE, 5.5, 4), mirror, slant})
    {
        SCOPED_TRACE(H);
        const WarpedImages pair = pairUnder(H, ++seed);
        const Views views = aligned(pair, pair.roughViews(100, 0.8, seed));
        const std::vector<int> labels = Rows(views).labels;
        ASSERT_GT(labels.size(), 100u);
        EXPECT_LE(std::count(labels.begin(), labels.end(), 0), 10);
        expectSubPixel(pair, views);
    }
}

TEST(Svmcv_Align, brings_orb_on_a_warped_photograph_within_a_tenth_of_a_pixel)
{
    const String file = samples::findFile("home.jpg", false, true);
    if (file.empty())
        throw SkipTestException("OpenCV's sample images are missing");
    const Mat photo = imread(file, IMREAD_GRAYSCALE);
    RNG rng = seededRng(2);
    const WarpedImages pair(photo, standardWarp(rng, photo.size()), photo.size());
    const Views views = pair.match(*CorrespondenceViewFilter::create(), *ORB::create(1000));
    EXPECT_GT(pair.rmsErrorOf(*views), 0.7);
    EXPECT_LT(pair.rmsErrorOf(*aligned(pair, views)), 0.1);
}

TEST(Svmcv_Align, lists_the_kept_matches_in_order_and_then_corners_where_there_were_none)
{
    const WarpedImages pair = usualPair();
    Points all1, all2, points1, points2;
    pair.roughMatches(200, 0.7, 0, all1, all2);
    for (size_t i = 0; i < all1.size(); ++i)
        if (all1[i].x < 100)
        {
            points1.push_back(all1[i]);
            points2.push_back(all2[i % 4 ? i : (i + 7) % all2.size()]);
        }
    const Views views = findCorrespondenceViews(points1, points2);
    views->getPoints(points1, points2);
    const Rows rows(aligned(pair, views));
    ASSERT_GT(points1.size(), 30u);
    ASSERT_GT(rows.labels.size(), points1.size());
    for (size_t i = 0; i < points1.size(); ++i)
        EXPECT_LT(cv::norm(rows.points1[i] - points1[i]), 1e-3) << i;
    EXPECT_GT(std::count_if(rows.points1.begin(), rows.points1.end(),
                            [](const Point2d& p) { return p.x > 220; }),
              200);
}

TEST(Svmcv_Align, drops_what_disagrees_and_leaves_what_has_no_texture)
{
    const Rect blank(20, 20, 90, 90), covered(200, 120, 90, 90);
    Mat photo = texturedImage(1, SIZE);
    photo(blank).setTo(100);
    WarpedImages pair(photo, warpOf(Matx33d::eye()), SIZE);
    texturedImage(2, covered.size()).copyTo(pair.image2(covered));
    const Views views = pair.roughViews(500, 0.1);
    Points points1, points2;
    views->getPoints(points1, points2);
    const Rows rows(aligned(pair, views));

    int plain = 0, unmoved = 0, hidden = 0, dropped = 0;
    for (size_t i = 0; i < points1.size(); ++i)
        if (shrunk(blank, 16).contains(points1[i]))
        {
            ++plain;
            unmoved += cv::norm(rows.points2[i] - points2[i]) < 1e-3;
        }
        else if (shrunk(covered, 12).contains(points1[i]))
        {
            ++hidden;
            dropped += rows.labels[i] == 0;
        }
    ASSERT_GT(std::min(plain, hidden), 10);
    EXPECT_EQ(unmoved, plain);
    EXPECT_GE(dropped, 0.9 * hidden);
}

TEST(Svmcv_Align, drops_nothing_if_most_patches_disagree)
{
    WarpedImages pair = pairUnder(Matx33d::eye());
    const Rect covered(0, 0, 220, SIZE.height);
    texturedImage(5, covered.size()).copyTo(pair.image2(covered));
    const Views views = pair.roughViews(400, 0.1);
    const size_t matches = Rows(views).kept;
    const std::vector<int> labels = Rows(aligned(pair, views)).labels;
    ASSERT_GT(labels.size(), matches);
    // Only the few that align by chance, and so leave their sheet, are lost.
    EXPECT_LT(std::count(labels.begin(), labels.begin() + matches, 0), 0.05 * matches);
}

TEST(Svmcv_Align, leaves_the_matches_where_patches_cannot_be_aligned)
{
    const WarpedImages pair = usualPair();
    const Views views = pair.roughViews(200, 0.7);
    Mat noise(SIZE, CV_8U);
    seededRng(0).fill(noise, RNG::UNIFORM, 0, 256);
    const auto filter = CorrespondenceViewFilter::create();
    for (const Mat& other :
         {Mat(SIZE, CV_8U, Scalar(7)), Mat(SIZE, CV_32F, Scalar(NAN)), Mat(1, 1, CV_8U, Scalar(1)),
          pair.image2(Rect(0, 0, 17, 16)), noise, texturedImage(9, SIZE)})
    {
        expectUnmoved(views, filter->align(pair.image1, other, views));
        expectUnmoved(views, filter->align(other, pair.image2, views));
    }
    expectUnmoved(views, filter->align(pair.image2, pair.image1, views));
    EXPECT_TRUE(aligned(pair, CorrespondenceViews::create())->empty());
}

TEST(Svmcv_Align, leaves_matches_that_are_more_precise_than_patches)
{
    const WarpedImages pair = usualPair();
    const std::vector<double> errors = pair.errorsOf(*aligned(pair, pair.roughViews(100, 0)));
    ASSERT_GT(errors.size(), 500u);
    EXPECT_LT(*std::max_element(errors.begin(), errors.begin() + 95), 1e-3);
}

TEST(Svmcv_Align, stays_on_the_plane_that_was_matched)
{
    // The larger part of the scene is another plane, beyond a crease.
    const Warp folded = [](const Point2d& p) {
        return Point2d(p.x, p.y + 0.1 * std::max(p.x - 80, 0.));
    };
    const WarpedImages pair(texturedImage(0, SIZE), folded, SIZE);
    Points points1, points2;
    RNG rng = seededRng(0);
    while (points1.size() < 40)
    {
        points1.push_back(evenPoint(rng, Rect2d(5, 5, 65, 230)));
        points2.push_back(points1.back() + gaussianStep(rng, 0.5));
    }
    const Views views = findCorrespondenceViews(points1, points2, METHOD_HOMOGRAPHY);
    const Mat H = aligned(pair, views, METHOD_HOMOGRAPHY)->getHomography();
    ASSERT_FALSE(H.empty());
    EXPECT_LT(cv::norm(project(H, Point2d(10, 120)) - Point2d(10, 120)), 0.1);
}

TEST(Svmcv_Align, tolerates_a_blurred_image)
{
    std::vector<double> before, after;
    for (int seed = 0; seed < 5; ++seed)
    {
        WarpedImages pair = usualPair(seed);
        GaussianBlur(pair.image2, pair.image2, Size(), 1.5);
        const Views rough = pair.roughViews(100, 0.7, seed), views = aligned(pair, rough);
        EXPECT_GT(Rows(views).kept, 500u) << seed;
        before.push_back(pair.rmsErrorOf(*rough));
        after.push_back(pair.rmsErrorOf(*views));
    }
    // A blur that is wider than the matches' errors must still leave under a tenth of their
    // variance.
    EXPECT_LT(meanOf(after), std::sqrt(0.1) * meanOf(before));
}

TEST(Svmcv_Align, gives_the_same_result_for_every_kind_of_image)
{
    const WarpedImages pair = usualPair();
    const Views views = pair.roughViews(100, 0.7);
    const Rows expected(aligned(pair, views));
    ASSERT_GT(expected.kept, 100u);
    const auto converted = [&](int depth, double gain, double bias, int channels) {
        Mat grey, image;
        pair.image2.convertTo(grey, depth, gain, bias);
        merge(std::vector<Mat>(channels, grey), image);
        cv::copyMakeBorder(image, image, 1, 1, 3, 3, BORDER_CONSTANT);
        return image(Rect(Point(3, 1), SIZE));
    };
    for (const Mat& image2 :
         {converted(CV_8U, 1, 0, 3), converted(CV_8U, 1, 0, 4), converted(CV_16U, 257, 0, 1),
          converted(CV_16U, 16, 0, 3), converted(CV_16S, 8, -1000, 1),
          converted(CV_32F, 1 / 255., 0, 3), converted(CV_64F, 1e-6, 0, 1)})
    {
        SCOPED_TRACE(typeToString(image2.type()));
        const Rows rows(CorrespondenceViewFilter::create()->align(pair.image1, image2, views));
        ASSERT_EQ(rows.labels, expected.labels);
        EXPECT_LT(cv::norm(rows.points2, expected.points2, NORM_INF), 0.02);
    }
}

TEST(Svmcv_Align, tolerates_uneven_light_and_wild_pixels)
{
    WarpedImages pair = usualPair();
    const Views views = pair.roughViews(100, 0.7);
    Mat1f image2 = pair.image2;
    image2.forEach([](float& value, const int* at) {
        value = std::pow(value, 0.8f) * (1 + static_cast<float>(at[1]) / 400);
    });
    image2(50, 60) = 1e30f;
    image2(150, 90) = NAN;
    image2(100, 200) = -INFINITY;
    pair.image2 = image2;
    const Views result = aligned(pair, views);
    EXPECT_GT(Rows(result).kept, 500u);
    EXPECT_LT(pair.rmsErrorOf(*result), 0.1);
}

TEST(Svmcv_Align, tolerates_a_hot_pixel_and_leaves_the_images_untouched)
{
    WarpedImages pair = usualPair();
    pair.image1.convertTo(pair.image1, CV_16U);
    pair.image2.convertTo(pair.image2, CV_32F);
    pair.image1.at<ushort>(70, 80) = USHRT_MAX;
    pair.image2.at<float>(90, 60) = -1e9f;
    const Mat copy1 = pair.image1.clone(), copy2 = pair.image2.clone();
    expectSubPixel(pair, aligned(pair, pair.roughViews(100, 0.7)));
    EXPECT_EQ(cv::norm(pair.image1, copy1, NORM_INF), 0);
    EXPECT_EQ(cv::norm(pair.image2, copy2, NORM_INF), 0);
}

TEST(Svmcv_Align, moves_or_drops_matches_that_have_slid_along_an_edge)
{
    Mat photo = texturedImage(3, SIZE);
    photo.rowRange(95, 120).setTo(60);
    photo.rowRange(120, 145).setTo(200);
    const WarpedImages pair(photo, warpOf(Matx33d::eye()), SIZE);
    Points points1, points2;
    pair.roughMatches(150, 2, 0, points1, points2);
    points1.insert(points1.begin(), {Point2d(80, 120), Point2d(200, 120)});
    points2.insert(points2.begin(), {Point2d(85, 120), Point2d(195, 120)});
    const Views views = findCorrespondenceViews(points1, points2);
    ASSERT_TRUE(Rows(views).labels[0] && Rows(views).labels[1]);
    const Rows rows(aligned(pair, views));
    for (int i = 0; i < 2; ++i)
        EXPECT_LT(cv::norm(rows.points2[i] - rows.points1[i]), 1.5) << i;
}

TEST(Svmcv_Align, gives_the_same_bits_on_any_number_of_threads)
{
    const WarpedImages pair = usualPair();
    const Views views = pair.roughViews(300, 0.7);
    const int threads = getNumThreads();
    setNumThreads(1);
    const Rows serial(aligned(pair, views));
    setNumThreads(4);
    const Rows parallel(aligned(pair, views));
    setNumThreads(threads);
    EXPECT_GT(serial.kept, 300u);
    EXPECT_EQ(parallel.labels, serial.labels);
    EXPECT_EQ(parallel.points2, serial.points2);
}

TEST(Svmcv_Align, learns_again_with_the_settings_of_the_filter)
{
    const WarpedImages pair = usualPair();
    const Views sheets = pair.roughViews(100, 0.7);
    const Mat H = aligned(pair, sheets, METHOD_HOMOGRAPHY)->getHomography();
    ASSERT_FALSE(H.empty());
    for (const Point2d& corner : cornersOf(frameOf(SIZE)))
        EXPECT_LT(cv::norm(project(H, corner) - pair.warp(corner)), 0.03);

    const Mat blank(SIZE, CV_8U, Scalar(0));
    const auto filter = CorrespondenceViewFilter::create(METHOD_HOMOGRAPHY);
    EXPECT_FALSE(filter->align(blank, blank, sheets)->getHomography().empty());
}

//! Keeps every finite match, under the identity as a homography that binds.
Model keepOnPlane(const Matches& matches, const Settings&)
{
    Model model;
    model.frame1 = matches.frame1;
    model.frame2 = matches.frame2;
    model.kept.assign(matches.pairs.span());
    model.keptRow = matches.row;
    model.keptPiece.assign(matches.pairs.size(), 0);
    model.pieces.resize(1);
    model.geometry.kind = GEOMETRY_PLANAR;
    model.geometry.matrix = Matx33d::eye();
    model.geometry.binding = true;
    return model;
}

TEST(Svmcv_Align, keeps_a_rigid_result_whose_homography_binds)
{
    // METHOD_RIGID gives one only where no sheet forms, which is rare, so a learner stands in.
    const WarpedImages pair = pairUnder(Matx33d::eye());
    Points points1, points2;
    pair.roughMatches(50, 0.7, 0, points1, points2);
    Matches matches;
    matches.pairs.resize(50);
    for (int i = 0; i < 50; ++i)
    {
        const Point2f p = points1[i], q = points2[i];
        matches.pairs.set(i, p.x, p.y, q.x, q.y);
        matches.row.push_back(i);
    }
    Settings settings;
    settings.method = METHOD_RIGID;
    Model rough = keepOnPlane(matches, settings);
    rough.geometry.binding = false;

    const Model fine = alignModel(pair.image1, pair.image2, rough, settings, keepOnPlane);
    const PairSpan kept = fine.kept.span();
    ASSERT_GT(kept.size, 50);
    double sum = 0;
    for (int i = 0; i < kept.size; ++i)
        sum += cv::norm(fine.frame1.toCaller(kept.x[i], kept.y[i]) -
                        fine.frame2.toCaller(kept.u[i], kept.v[i]));
    EXPECT_LT(sum / kept.size, 0.1);
}

TEST(Svmcv_Align, takes_views_from_any_call)
{
    const WarpedImages pair = usualPair();
    Points points1, points2;
    pair.roughMatches(100, 0.7, 0, points1, points2);
    const Views sheets = findCorrespondenceViews(points1, points2);
    for (const Views& views :
         {sheets->refine(), sheets->refine(REFINE_SEAMLESS), sheets->getSheet(1),
          aligned(pair, sheets), findCorrespondenceViews(points2, points1)->inverse(),
          findCorrespondenceViews(points1, points2, METHOD_GLOBAL),
          findCorrespondenceViews(points1, points2, METHOD_RIGID),
          findCorrespondenceViews(points1, points2, METHOD_SIMILARITY)})
        expectSubPixel(pair, aligned(pair, views));
}

TEST(Svmcv_Align, names_a_malformed_argument)
{
    const WarpedImages pair = usualPair();
    const auto messageOf = [&](const Mat& image1, const Mat& image2, const Views& views) {
        try
        {
            CorrespondenceViewFilter::create()->align(image1, image2, views);
        }
        catch (const cv::Exception& error)
        {
            return error.err;
        }
        return String();
    };
    const Views none = CorrespondenceViews::create();
    EXPECT_EQ(messageOf(Mat(), pair.image2, none).find("image1 is empty"), 0u);
    EXPECT_EQ(messageOf(pair.image1, Mat(9, 8, CV_8UC2), none).find("image2 is 9 x 8"), 0u);
    EXPECT_EQ(messageOf(Mat(1, 200000, CV_8U), pair.image2, none).find("image1 is 1 x 2"), 0u);
    EXPECT_EQ(messageOf(pair.image1, pair.image2, Views()).find("views"), 0u);
}

} // namespace
} // namespace opencv_test
