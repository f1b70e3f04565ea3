#include "record/environment.h"

/* clang-format off */
const struct type gpu_type = STRUCT_TYPE(struct gpu,
	FIELD(struct gpu, name, 0),
	FIELD(struct gpu, capability, 0));

static const struct type recorded_packages_type = STRUCT_TYPE(struct recorded_packages,
	FIELD(struct recorded_packages, requirements, 0),
	FIELD(struct recorded_packages, chosen, 0),
	FIELD(struct recorded_packages, extra_indexes, OPTIONAL),
	FIELD(struct recorded_packages, exclude_newer, NULLABLE),
	FIELD(struct recorded_packages, source_builds, 0),
	FIELD(struct recorded_packages, no_deps, 0),
	FIELD(struct recorded_packages, spares, OPTIONAL),
	FIELD(struct recorded_packages, installed, 0));

const struct type recorded_system_type = STRUCT_TYPE(struct recorded_system,
	FIELD(struct recorded_system, chosen, 0),
	FIELD(struct recorded_system, packages, 0),
	FIELD(struct recorded_system, installed, 0));

static const struct type recorded_project_type = STRUCT_TYPE(struct recorded_project,
	FIELD(struct recorded_project, source, 0),
	FIELD(struct recorded_project, commit, 0),
	FIELD(struct recorded_project, changed, 0),
	FIELD(struct recorded_project, built, 0));

const struct type recorded_environment_type = STRUCT_TYPE(struct recorded_environment,
	FIELD(struct recorded_environment, name, 0),
	FIELD(struct recorded_environment, base, 0),
	FIELD(struct recorded_environment, engine, 0),
	FIELD(struct recorded_environment, engine_product, NULLABLE),
	FIELD(struct recorded_environment, engine_version, NULLABLE),
	FIELD(struct recorded_environment, remote, 0),
	FIELD(struct recorded_environment, image, NULLABLE),
	FIELD(struct recorded_environment, digest, NULLABLE),
	FIELD(struct recorded_environment, image_id, NULLABLE),
	FIELD(struct recorded_environment, pinned, 0),
	FIELD(struct recorded_environment, local_only, 0),
	FIELD_OF("pip", struct recorded_environment, pip, &recorded_packages_type, 0),
	FIELD_OF("system", struct recorded_environment, system, &recorded_system_type, OPTIONAL),
	FIELD_OF("project", struct recorded_environment, project, POINTER_TO(&recorded_project_type), OPTIONAL),
	FIELD(struct recorded_environment, python, NULLABLE),
	FIELD(struct recorded_environment, interpreter, NULLABLE),
	FIELD(struct recorded_environment, packages, 0),
	FIELD(struct recorded_environment, cuda, NULLABLE),
	FIELD(struct recorded_environment, driver_cuda, NULLABLE),
	FIELD_OF("gpus", struct recorded_environment, gpus, LIST_OF(&gpu_type), 0));

static const struct type recorded_workspace_type = STRUCT_TYPE(struct recorded_workspace,
	FIELD(struct recorded_workspace, method, 0),
	FIELD(struct recorded_workspace, copied_bytes, 0),
	FIELD(struct recorded_workspace, read_only, 0),
	FIELD(struct recorded_workspace, mounts, 0),
	FIELD_OF("withheld_files", struct recorded_workspace, withheld_files, POINTER_TO(&texts_type), OPTIONAL),
	FIELD(struct recorded_workspace, allowed_files, 0),
	FIELD(struct recorded_workspace, saved_to, NULLABLE),
	FIELD(struct recorded_workspace, saved_files, 0),
	FIELD(struct recorded_workspace, downloads, OPTIONAL));

const struct type recorded_sandbox_type = STRUCT_TYPE(struct recorded_sandbox,
	FIELD(struct recorded_sandbox, uid, 0),
	FIELD(struct recorded_sandbox, capabilities, 0),
	FIELD(struct recorded_sandbox, network, 0),
	FIELD(struct recorded_sandbox, isolation, NULLABLE),
	FIELD(struct recorded_sandbox, gpus, 0),
	FIELD(struct recorded_sandbox, timeout_ms, 0),
	FIELD(struct recorded_sandbox, millicpus, NULLABLE),
	FIELD(struct recorded_sandbox, memory, NULLABLE),
	FIELD(struct recorded_sandbox, processes, NULLABLE),
	FIELD(struct recorded_sandbox, open_files, NULLABLE),
	FIELD(struct recorded_sandbox, chosen_open_files, NULLABLE),
	FIELD(struct recorded_sandbox, entrypoint, 0),
	FIELD(struct recorded_sandbox, scratch, 0),
	FIELD_OF("workspace", struct recorded_sandbox, workspace, &recorded_workspace_type, 0));
/* clang-format on */
