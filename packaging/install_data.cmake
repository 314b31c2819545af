# Runs at installation, with `built_program` set to the one that was built.

# All that it finds beside itself in the build tree, where some of it is links into the source tree.
cmake_path(GET built_program PARENT_PATH bin)
file(GLOB entries ${bin}/../share/interlock/*)
foreach(entry IN LISTS entries)
  cmake_path(GET entry FILENAME name)
  file(REAL_PATH ${entry} source)
  if(IS_DIRECTORY ${source})
    file(INSTALL ${source}/ DESTINATION ${CMAKE_INSTALL_PREFIX}/share/interlock/${name}
         PATTERN __pycache__ EXCLUDE PATTERN *.egg-info EXCLUDE)
  else()
    file(INSTALL ${source} DESTINATION ${CMAKE_INSTALL_PREFIX}/share/interlock RENAME ${name})
  endif()
endforeach()

# Installs what the command in ARGN prints as share/FOLDER/NAME.
function(install_output folder name)
  execute_process(COMMAND ${ARGN} OUTPUT_FILE ${bin}/../${name}.out COMMAND_ERROR_IS_FATAL ANY)
  file(INSTALL ${bin}/../${name}.out DESTINATION ${CMAKE_INSTALL_PREFIX}/share/${folder} RENAME ${name})
  set(CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_MANIFEST_FILES} PARENT_SCOPE)
endfunction()

install_output(man/man1 interlock.1.gz ${built_program} manual COMMAND gzip -9n)
install_output(bash-completion/completions interlock ${built_program} completion bash)
install_output(zsh/vendor-completions _interlock ${built_program} completion zsh)
install_output(fish/vendor_completions.d interlock.fish ${built_program} completion fish)
