// Outlines every copy of a template in a scene. Each copy is a sheet.

#include "common.hpp"

using namespace cv;

namespace {

int findCopies(const sample::Call& call)
{
    const std::string path = call.output("picture");
    const sample::Photo &object = call.first, &scene = call.second;

    //! [find]
    // The scene asks and the template answers, so that every copy gets matches of its own.
    const auto views = svmcv::matchImages(scene.pixels, object.pixels);
    //! [find]
    if (views->empty())
        return sample::noMatch();

    const Point2f far(object.image.size());
    const std::vector<Point2f> corners = {{0, 0}, {far.x, 0}, far, {0, far.y}};
    const int stroke = 2 + scene.image.cols / 600;
    Mat picture = scene.image.clone();
    for (int label = 1; label <= views->getNumSheets(); label++)
    {
        //! [outline]
        std::vector<Point2f> outline;
        views->getSheet(label)->inverse()->transform(corners, outline);
        //! [outline]
        const std::vector<Point> pixels(outline.begin(), outline.end());
        polylines(picture, pixels, true, sample::sheetColor(label), stroke, LINE_AA);
        std::cout << "Copy " << label << ":";
        for (const Point& corner : pixels)
            std::cout << " " << corner;
        std::cout << "\n";
    }
    sample::writeImage(path, sample::sideBySide(object.image, picture));
    return sample::DONE;
}

} // namespace

int main(int argc, char** argv)
{
    return sample::run(argc, argv,
                       {"Outlines every copy of the first image in the second.", "box.png",
                        "box_in_scene.png", "{picture | svmcv_copies.jpg | the picture to write}"},
                       findCopies);
}
