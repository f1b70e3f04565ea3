#!/usr/bin/env bats
# Real toolkits that need more than their wheels say, each with no option but --with.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

@test "a pre-release of PaddleNLP, whose jieba and seqeval have no wheels" {
	script 'from paddlenlp.transformers import BertModel'
	gives reproduced bug.py --with paddlepaddle==3.1.0 --with paddlenlp==3.0.0b4 \
		--expect "cannot import name 'download' from 'aistudio_sdk.hub'"
	contains "$(cell '.notes | join(";")')" "jieba, seqeval"
}

@test "PaddleOCR, whose OpenCV needs system libraries" {
	script 'from paddleocr import PaddleOCR' 'PaddleOCR(show_log=False)'
	gives reproduced bug.py --with paddlepaddle --with paddleocr --expect 'Unknown argument: show_log'
}

@test "PARL, whose pins conflict with Paddle's" {
	script 'import paddle, parl' 'parl.Model'
	gives reproduced bug.py --with paddlepaddle==2.6.2 --with parl==2.2.1 --expect "no attribute 'Model'"
}
