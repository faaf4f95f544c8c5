# The style and the scripts of the HTML report, as strings in a header.
set(page_folder ${CMAKE_CURRENT_LIST_DIR}/page)
set(page_scripts elements.js source.js functions.js findings.js tree.js outline.js map.js run.js
                 search.js main.js)
list(TRANSFORM page_scripts PREPEND ${page_folder}/)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             ${page_folder}/style.css ${page_scripts})

file(READ ${page_folder}/style.css page_style)
set(page_script "")
foreach(file IN LISTS page_scripts)
  file(READ ${file} text)
  string(APPEND page_script "${text}")
endforeach()

# Only html.cpp includes it, and other files keep their command lines.
file(CONFIGURE OUTPUT generated/report_page.h @ONLY CONTENT [[
#pragma once
inline constexpr char pageStyle[] = R"page(@page_style@)page";
inline constexpr char pageScript[] = R"page(@page_script@)page";
]])
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/html.cpp PROPERTIES
                            INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)
