# CPack runs this on the staged files, to give them the forms that Debian expects.
set(share ${CPACK_TEMPORARY_DIRECTORY}/main/usr/share)
execute_process(COMMAND gzip -9n ${share}/man/man1/mlp.1 RESULT_VARIABLE failure)
if(failure)
  message(FATAL_ERROR "could not compress the man page: ${failure}")
endif()

file(READ ${share}/doc/mlp/LICENSE licence)
file(WRITE ${share}/doc/mlp/copyright "${licence}
The program mlp links GNU Readline, so that program as a whole falls under the
GPL version 3: see /usr/share/common-licenses/GPL-3.
")
if(IS_DIRECTORY ${CPACK_TEMPORARY_DIRECTORY}/mpi)
  file(WRITE ${CPACK_TEMPORARY_DIRECTORY}/mpi/usr/share/doc/mlp-mpi/copyright "${licence}")
endif()
